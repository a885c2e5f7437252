import type { JSX } from "preact";
import { type Parameter, shown, type Typed } from "../arguments.ts";
import { Field } from "./controls.tsx";

/** A field for each parameter. */
export function ArgumentFields(
  { parameters, typed, setTyped }: {
    parameters: Parameter[];
    typed: Typed;
    setTyped(change: (old: Typed) => Typed): void;
  },
): JSX.Element {
  const fields = parameters.map(({ name, kind, isText, isRequired, description, fallback, choices }) => {
    const options = choices?.map((choice): [string, string] => [JSON.stringify(choice), shown(choice)]);
    return (
      <Field
        key={name}
        label={name}
        note={[!choices && kind, !isRequired && "optional"].filter(Boolean).join(", ")}
        help={description}
        placeholder={fallback}
        value={typed.get(name) ?? ""}
        onInput={(text) => setTyped((old) => new Map(old).set(name, text))}
        rows={kind.endsWith("JSON") ? 3 : isText ? 1 : undefined}
        choices={options && [["", fallback ? `${fallback} (default)` : ""], ...options]}
      />
    );
  });
  return <>{fields}</>;
}

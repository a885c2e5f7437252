import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { JsonObject } from "../../../base/json.ts";
import type { Progress } from "../../../runtimes/exchange.ts";
import type { TrialResult } from "../../trials.ts";
import { request } from "../api.ts";
import { type Parameter, parametersOf, shown, toJson, toTyped, type Typed } from "../arguments.ts";
import { duration } from "../format.ts";
import { useAction, useShortPaths, useSurroundings } from "../hooks.ts";
import { Field, Form, Segments, Select } from "../parts/controls.tsx";
import { Part } from "../parts/panel.tsx";
import { Failure, Output, SourceLines } from "../parts/text.tsx";

export function TryTool({ id, inputSchema }: { id: string; inputSchema: string }): JSX.Element {
  const { connected, folder } = useSurroundings();
  const parameters = parametersOf(inputSchema);
  const [typed, setTyped] = useState<Typed>(new Map());
  // Undefined while the form is shown.
  const [json, setJson] = useState<string>();
  const [misfits, setMisfits] = useState(0);
  const [agent, setAgent] = useState("");
  const [progress, setProgress] = useState<Progress>();
  const [outcome, setOutcome] = useState<{ result?: TrialResult; ms: number }>();
  const action = useAction();

  function switchTo(mode: "form" | "json"): void {
    if (mode === "json") return setJson(toJson(parameters, typed));
    const fitting = toTyped(parameters, json!);
    // Each refusal has to draw the switch again, as the browser has already moved it.
    if (!fitting) return setMisfits(misfits + 1);
    setTyped(fitting);
    setJson(undefined);
  }

  async function work(signal: AbortSignal): Promise<void> {
    const began = performance.now();
    setOutcome(undefined);
    setProgress(undefined);
    signal.addEventListener("abort", () => setOutcome({ ms: performance.now() - began }));
    const trial = { id, folder, args: json ?? toJson(parameters, typed), agent: agent || undefined };
    const result = await request("call", trial, { signal, onEvent: setProgress });
    setOutcome({ result, ms: performance.now() - began });
  }

  const mode = json === undefined ? "form" : "json";
  const callers = connected.map(({ name, title }): [string, string] => [name, `as ${title}`]);
  const buttons = action.isBusy
    ? <button type="button" onClick={action.cancel}>Cancel</button>
    : callers.length > 0 && (
      <Select label="Call as" value={agent} onInput={setAgent} choices={[["", "as yourself"], ...callers]} />
    );
  return (
    <Part
      title="Try it"
      aside={<Segments label="Give it as" value={mode} onInput={switchTo} choices={{ form: "Form", json: "JSON" }} />}
    >
      <Form {...{ action, work, buttons }} submit="Run">
        {json !== undefined
          ? <Field label="Arguments" value={json} onInput={(text) => (setJson(text), setMisfits(0))} rows={6} />
          : parameters.length === 0
          ? <p class="dim">It names no arguments.</p>
          : parameters.map((parameter) => (
            <Argument
              key={parameter.name}
              parameter={parameter}
              value={typed.get(parameter.name) ?? ""}
              onInput={(text) => setTyped((old) => new Map(old).set(parameter.name, text))}
            />
          ))}
        <Failure error={misfits > 0 && "The form cannot hold all of this, so it stays as JSON."} />
      </Form>
      {action.isBusy && (
        <div class="stack tight">
          <progress aria-label="Progress" {...progress?.total ? { max: progress.total, value: progress.done } : {}} />
          <p class="dim">{progress?.message ?? "Running…"}</p>
        </div>
      )}
      <div role="status" aria-label="Result">{outcome && <Result {...outcome} />}</div>
    </Part>
  );
}

function Argument(
  { parameter, value, onInput }: { parameter: Parameter; value: string; onInput(text: string): void },
): JSX.Element {
  const { name, kind, isRequired, description, fallback, choices } = parameter;
  const options = choices?.map((choice): [string, string] => [JSON.stringify(choice), shown(choice)]);
  return (
    <Field
      {...{ value, onInput }}
      label={name}
      note={[!choices && kind, !isRequired && "optional"].filter(Boolean).join(", ")}
      help={description}
      placeholder={fallback}
      rows={kind.endsWith("JSON") || value.includes("\n") ? 3 : 1}
      choices={options && [["", fallback ? `${fallback} (default)` : ""], ...options]}
    />
  );
}

function Result({ result, ms }: { result?: TrialResult; ms: number }): JSX.Element {
  const [form, setForm] = useState<"content" | "json">("content");
  if (!result) return <span class="state warn">Cancelled after {duration(ms)}</span>;
  const { isError, parts, json, excerpt } = result;
  return (
    <div class="stack tight">
      <div class="row spread">
        <span class={`state ${isError ? "bad" : "good"}`}>{isError ? "Failed after" : "Done in"} {duration(ms)}</span>
        {json && (
          <Segments label="Show it as" value={form} onInput={setForm} choices={{ content: "Content", json: "Raw" }} />
        )}
      </div>
      {json && (form === "json" || parts.length === 0)
        ? <Output text={json} />
        : parts.map((part, index) => <Content key={index} part={Object(part)} isError={isError} />)}
      {excerpt && <SourceLines excerpt={excerpt} />}
    </div>
  );
}

/** Even an SVG runs and loads nothing inside an `img`. */
function Content({ part, isError }: { part: JsonObject; isError: boolean }): JSX.Element {
  const short = useShortPaths();
  const { type, text, mimeType, data } = part;
  if (type === "image" && /^image\/[\w.+-]+$/.test(String(mimeType))) {
    return <img class="picture" alt="What the tool returned" src={`data:${mimeType};base64,${data}`} />;
  }
  if (typeof text !== "string") return <Output text={JSON.stringify(part, null, 2)} />;
  return <Output text={isError ? short(text) : text} isError={isError} />;
}

import type { JSX } from "preact";
import type { PlanName } from "../../plans.ts";
import { request } from "../api.ts";
import { type Action, useQuery, useShortPaths } from "../hooks.ts";
import { Form } from "./controls.tsx";
import { Failure, ProblemCard, Prose } from "./text.tsx";

/** Says what would change in agents' files, and does it when told to. */
export function PlanForm(
  { name, submit, action, onClose }: { name: PlanName; submit: string; action: Action; onClose?(): void },
): JSX.Element {
  const { data: plan, error } = useQuery("plan", name);
  const short = useShortPaths();
  if (!plan) return <Failure error={error} />;
  const { steps, notes, problems } = plan;
  const cancel = onClose && <button type="button" onClick={onClose}>Cancel</button>;
  const details = (
    <>
      {steps.length > 0 && <ul class="steps">{steps.map((step) => <li key={step}>{short(step)}</li>)}</ul>}
      {notes.map((note) => (
        <p key={note} class="dim">
          <Prose text={short(note)} />
        </p>
      ))}
      {problems.map((problem) => <ProblemCard key={problem.file} problem={problem} />)}
    </>
  );
  if (steps.length === 0) {
    return (
      <div class="stack">
        {details}
        <Failure error={action.error} />
        <div>{cancel}</div>
      </div>
    );
  }
  const work = (signal: AbortSignal): Promise<unknown> =>
    request("apply", { name, shown: steps }).then(() => signal.aborted || onClose?.());
  return (
    <Form {...{ action, work, submit }} kind={name.verb === "disconnect" ? "danger" : "primary"} buttons={cancel}>
      {details}
    </Form>
  );
}

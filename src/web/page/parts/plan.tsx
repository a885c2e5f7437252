import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { PlanName } from "../../plans.ts";
import { request } from "../api.ts";
import { type Action, useAction, useQuery, useShortPaths } from "../hooks.ts";
import { Form } from "./controls.tsx";
import { notify } from "./notice.tsx";
import { Failure, ProblemCard, Prose } from "./text.tsx";

const RESTART = "Restart the agents that are open, as they read their configs only when they start.";

const CLOSINGS: Record<PlanName["verb"], string> = {
  setup: `Connected. ${RESTART}`,
  connect: `Connected. ${RESTART}`,
  disconnect: `Disconnected. ${RESTART}`,
  adopt: `Moved in. ${RESTART}`,
  adoptAll: `Moved in. ${RESTART}`,
  adoptInstructions: "Copied. Each agent reads them when it begins a session.",
  export: `Written. ${RESTART}`,
  teardown: `Moved out. Your tools, skills and settings are kept. ${RESTART}`,
};

interface PlanProps {
  name: PlanName;
  submit: string;
  onDone?(): void;
}

/** Says what would change in agents' files, and does it when told to. */
export function PlanForm(
  { name, submit, action, onCancel, onDone = onCancel }: PlanProps & { action: Action; onCancel?(): void },
): JSX.Element {
  const { data: plan, error } = useQuery("plan", name);
  const short = useShortPaths();
  const cancel = onCancel && <button type="button" onClick={onCancel}>Cancel</button>;
  const { steps = [], notes = [], problems = [] } = error ? {} : plan ?? {};
  const details = (
    <>
      {steps.length > 0 && <ul class="steps">{steps.map((step) => <li key={step}>{short(step)}</li>)}</ul>}
      {notes.length > 0 && (
        <p class="dim">
          <Prose text={[...new Set(notes)].join("\n")} />
        </p>
      )}
      {problems.map((problem, index) => <ProblemCard key={index} problem={problem} />)}
    </>
  );
  if (steps.length === 0) {
    return (
      <div class="stack">
        {plan && !error && <p>There is nothing to do.</p>}
        {details}
        <Failure error={action.error ?? error} />
        <div>{cancel}</div>
      </div>
    );
  }
  async function work(signal: AbortSignal): Promise<void> {
    await request("apply", { name, shown: steps });
    notify("kind" in name && name.kind === "skills" ? "Moved in." : CLOSINGS[name.verb]);
    if (!signal.aborted) onDone?.();
  }
  const kind = name.verb === "disconnect" || name.verb === "teardown" ? "danger" : "primary";
  return <Form {...{ action, work, submit, kind }} buttons={cancel}>{details}</Form>;
}

/** A button that opens a plan. `children` say what it is for, and `choice` is what the plan depends on. */
export function PlanOffer(
  { name, submit, onDone, choice, children }: PlanProps & { choice?: JSX.Element; children: ComponentChildren },
): JSX.Element {
  const action = useAction();
  const [isOpen, setOpen] = useState(false);
  return (
    <div class="stack">
      <div class="row offer">
        <p class="dim">{children}</p>
        {choice}
        {!isOpen && <button type="button" onClick={() => setOpen(true)}>{submit}…</button>}
      </div>
      {isOpen && (
        <PlanForm
          key={JSON.stringify(name)}
          {...{ name, submit, action }}
          onCancel={() => setOpen(false)}
          onDone={() => (setOpen(false), onDone?.())}
        />
      )}
    </div>
  );
}

// Installing a package: where it is, which of its parts, and what they would run. All but the first is a stranger's text.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatProblem } from "../../../base/problem.ts";
import { oneLine, shorten, singleSpaced } from "../../../base/text.ts";
import type { Preview } from "../../../manage/packages/preview.ts";
import type { Choice } from "../../../packages/repository/repository.ts";
import type { Offered } from "../../package_routes.ts";
import { request } from "../api.ts";
import { useAction, useDraft } from "../hooks.ts";
import { Field, Form, useScope } from "../parts/controls.tsx";
import { notify } from "../parts/notice.tsx";
import { Diff, Facts, listOf, Path } from "../parts/text.tsx";
import { goTo } from "../place.ts";

const DESCRIPTION_LENGTH = 140;

export function InstallPackage(): JSX.Element {
  const [source, setSource] = useDraft("package source", "");
  const [ref, setRef] = useDraft("package ref", "");
  const [folder, scope] = useScope();
  const [choices, setChoices] = useState<Choice[]>();
  const [picked, setPicked] = useState<string[]>([]);
  const [offered, setOffered] = useState<Offered>();
  const action = useAction();

  if (offered && !offered.isInPlace) {
    const onDone = (): void => (setSource(""), setRef(""), goTo({ view: "packages", open: offered.preview.folder }));
    return <ConfirmInstall offered={offered} submit="Install" onCancel={() => setOffered(undefined)} onDone={onDone} />;
  }
  async function work(signal: AbortSignal): Promise<void> {
    const wanted = { source: source.trim(), ref: ref.trim() || undefined, only: choices && picked, folder };
    const found = await request("lookAtPackage", wanted, { signal });
    if ("choices" in found) setChoices(found.choices);
    else setOffered(found);
  }
  const startingOver = (set: (text: string) => void) => (text: string): void => {
    set(text);
    setChoices(undefined);
    setPicked([]);
    setOffered(undefined);
  };
  const toggle = (name: string): void =>
    setPicked(picked.includes(name) ? picked.filter((each) => each !== name) : [...picked, name]);
  const cancel = action.isBusy && <button type="button" onClick={action.cancel}>Cancel</button>;
  const submit = !choices ? "Look at it" : picked.length > 0 ? "Look at these" : "Look at all";
  return (
    <Form {...{ action, work, submit }} buttons={cancel}>
      <Field
        label="Source"
        placeholder="OWNER/REPO"
        help="A repository on GitHub, a git address, or the path of a folder or an archive. Looking runs none of it."
        value={source}
        onInput={startingOver(setSource)}
      />
      <Field label="Branch, tag or commit" note="optional" value={ref} onInput={startingOver(setRef)} />
      {scope}
      {choices && (
        <fieldset class="field">
          <legend>Which of its parts?</legend>
          {choices.map(({ kind, name, description }, index) => (
            <label key={index} class="choice">
              <input type="checkbox" checked={picked.includes(name)} onChange={() => toggle(name)} />
              <span>
                {oneLine(name)} <span class="tag">{kind}</span>{" "}
                <span class="dim">{shorten(oneLine(singleSpaced(description)), DESCRIPTION_LENGTH)}</span>
              </span>
            </label>
          ))}
        </fieldset>
      )}
      {offered && <p role="status">{offered.preview.name} is installed already.</p>}
    </Form>
  );
}

export function ConfirmInstall(
  { offered: { key, preview }, submit, onCancel, onDone }: {
    offered: Offered;
    submit: string;
    onCancel(): void;
    onDone(): void;
  },
): JSX.Element {
  async function work(signal: AbortSignal): Promise<void> {
    const { servers, unsharedSkills, waitsForTrust, agentChanges, problems } = await request("installPackage", { key });
    notify(
      `Installed ${preview.name}.`,
      ...servers.map(({ name, needsSignIn }) => needsSignIn && `Sign in to ${name} under Servers.`),
      ...agentChanges,
      unsharedSkills.length > 0 && "Its skills reach your agents once you switch them on under Skills.",
      waitsForTrust && "None of it is in use until you trust the project, under Waiting.",
      ...problems.filter(({ code }) => code !== "needs-sign-in").map((problem) => `\n${formatProblem(problem)}`),
    );
    if (!signal.aborted) onDone();
  }
  const hasCode = preview.tools.length + preview.tool_files.length + preview.servers.length > 0;
  const cancel = <button type="button" onClick={onCancel}>Cancel</button>;
  return (
    <Form action={useAction()} work={work} submit={`${submit} ${preview.name}`} buttons={cancel}>
      <Contents {...preview} />
      {hasCode && <p class="caution">Its code will run as you.</p>}
    </Form>
  );
}

function Contents(preview: Preview): JSX.Element {
  const { version, previous_version, source, plugin_sources, tools, tool_files, servers, changes } = preview;
  const lines = (texts: string[]): JSX.Element | false => listOf(texts.map(oneLine));
  const removed = [...preview.removed_tools, ...preview.removed_skills, ...preview.removed_servers];
  return (
    <>
      <Facts
        facts={{
          Version: previous_version && previous_version !== version ? `${previous_version} to ${version}` : version,
          From: lines(
            [source ?? [], plugin_sources].flat().map(({ address, commit }) =>
              commit ? `${address} at ${commit.slice(0, 12)}` : address
            ),
          ),
          Folder: <Path path={preview.folder} />,
          Tools: lines([
            ...tools.map(({ id, rights }) => `${id}, ${rights}`),
            ...tool_files.map(({ file, rights }) => `${file}, ${rights}`),
          ]),
          Skills: oneLine(preview.skills.join(", ")),
          "No longer has": oneLine(removed.join(", ")),
          Downloads: lines(preview.downloads),
          Missing: lines(preview.missing.map(({ what, hint }) => `${what}. ${hint}`)),
          "Left out": lines(preview.left_out),
          "Your edits stay": lines(preview.kept_edits),
          Files: lines(changes.map(({ path, change }) => `${change}: ${path}`)),
        }}
      />
      {servers.map(({ name, runs, settings, variables }) => (
        <div key={name} class="stack tight">
          <p>
            The server <strong>{oneLine(name)}</strong>{" "}
            {preview.changed_servers.includes(name) && <span class="tag">changed</span>}
          </p>
          <pre class="output whole">{[runs, ...settings].map(oneLine).join("\n")}</pre>
          {variables.map(({ name, set, required }) => (
            <p key={name} class={set ? "caution" : "dim"}>
              It {set ? "gets your" : required ? "needs" : "can use"} {oneLine(name)}.
            </p>
          ))}
        </div>
      ))}
      {changes.filter(({ diff }) => diff).map(({ path, change, diff }) => (
        <details key={path} open={change === "changed"}>
          <summary>{oneLine(path)}</summary>
          <Diff text={diff!} />
        </details>
      ))}
    </>
  );
}

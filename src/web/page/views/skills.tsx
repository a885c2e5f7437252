import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { printable } from "../../../base/text.ts";
import { count } from "../format.ts";
import { useSurroundings } from "../hooks.ts";
import { finder, Search } from "../parts/controls.tsx";
import { AgentSwitches, Legend, Matrix, type Row } from "../parts/matrix.tsx";
import { Panel, Part } from "../parts/panel.tsx";
import { ProjectNote } from "../parts/project.tsx";
import { Empty, Facts, Failure, Path } from "../parts/text.tsx";
import type { Place } from "../place.ts";
import { Adopt, type Shown, useItems } from "./shared_item.tsx";

export function Skills({ view, open }: Place): JSX.Element {
  const { home } = useSurroundings().about;
  const { data: skills, error } = useItems("skills");
  const [typed, setTyped] = useState("");
  const isFound = finder(typed);
  const found = skills?.filter(({ name, description, origin }) => isFound(name, description, origin));
  const opened = skills?.find(({ key }) => key === open);
  return (
    <>
      <div class="list">
        <div class="bar">
          <h1>Skills</h1>
          <Search label="Search skills" value={typed} onInput={setTyped} />
        </div>
        <ProjectNote />
        <Failure error={error} />
        {skills?.length === 0 && (
          <Empty title="No skills yet">
            A skill is a folder with a SKILL.md. Save one in any agent, or in{" "}
            <Path path={`${home}/skills`} />, and share it here.
          </Empty>
        )}
        {!!skills?.length && found?.length === 0 && <Empty title="No skill matches">Try fewer words.</Empty>}
        {!!found?.length && (
          <>
            <Matrix {...{ view, open, rowOf }} noun="Skill" headings={["From"]} items={found} search={typed} />
            <Legend>{count(found.length, "skill")}</Legend>
          </>
        )}
      </div>
      {opened && (
        <Panel key={open} view={view} title={opened.name}>
          <p class="description" tabIndex={0}>{printable(opened.description ?? "")}</p>
          <Facts
            facts={{
              From: opened.origin,
              Folder: <Path path={opened.path} />,
              Note: opened.note && `It ${opened.note}.`,
            }}
          />
          <Part title="Who has it">
            <AgentSwitches entry={opened} />
          </Part>
          {!opened.path.startsWith(home) && !opened.plugin && !opened.project && (
            <Adopt kind="skills" name={opened.name} />
          )}
        </Panel>
      )}
    </>
  );
}

function rowOf(skill: Shown): Row {
  return {
    ...skill,
    summary: skill.description ?? "",
    tags: skill.project && <span class="tag">project</span>,
    cells: [<span key="from" class="dim">{skill.origin}</span>],
  };
}

import type { JSX } from "preact";
import { printable } from "../../../base/text.ts";
import { count } from "../format.ts";
import { useAgentTitle, useQuery, useSurroundings } from "../hooks.ts";
import { ActionButton, finder, Search } from "../parts/controls.tsx";
import { AgentSwitches, Legend, Matrix, type Row } from "../parts/matrix.tsx";
import { Panel, Part } from "../parts/panel.tsx";
import { ListNotes } from "../parts/project.tsx";
import { Empty, Facts, Failure, Path, Prose } from "../parts/text.tsx";
import { amendPlace, type Place } from "../place.ts";
import { Adopt, type Shown, useItems } from "./shared_item.tsx";

export function Skills({ open, find: typed = "" }: Place): JSX.Element {
  const { home } = useSurroundings().about;
  const { data: skills, error } = useItems("skills");
  const isFound = finder(typed);
  const found = skills?.filter(({ name, description, origin }) => isFound(name, description, origin));
  const opened = skills?.find(({ id }) => id === open);
  return (
    <>
      <div class="list">
        <div class="bar">
          <h1>Skills</h1>
          <Search label="Search skills" value={typed} onInput={(find) => amendPlace({ find })} />
        </div>
        <ListNotes />
        {!!skills?.length && <Budgets />}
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
            <Matrix {...{ open, rowOf }} noun="Skill" headings={["From"]} items={found} search={typed} />
            <Legend>{count(found.length, "skill")}</Legend>
          </>
        )}
      </div>
      {opened && (
        <Panel key={open} title={opened.label}>
          <p class="description" tabIndex={0}>{printable(opened.description ?? "")}</p>
          <Facts
            facts={{
              From: opened.origin,
              Folder: <Path path={opened.path} />,
              Note: opened.note && `It ${opened.note}.`,
            }}
          />
          <Part title="Who has it">
            <AgentSwitches
              entry={opened}
              extra={(agent) =>
                agent && opened.leftOutOf?.includes(agent.name) && (
                  <ActionButton
                    kind="quiet"
                    label={`List first for ${agent.title}`}
                    work={() => opened.turn(true, agent.name)}
                  >
                    List first
                  </ActionButton>
                )}
            />
          </Part>
          {!opened.path.startsWith(home) && !opened.plugin && !opened.project && <Adopt kind="skills" id={opened.id} />}
        </Panel>
      )}
    </>
  );
}

/** How full each agent's list of skills is. */
function Budgets(): JSX.Element {
  const { folder, connected } = useSurroundings();
  const titleOf = useAgentTitle();
  const { data: budgets = [] } = useQuery("skillBudgets", { folder });
  const lines = budgets.filter(({ agent }) => connected.some(({ name }) => name === agent)).map((budget) => {
    const { agent, own, linked, limit, unit, leftOut, setting } = budget;
    const [used, room] = [own + linked, limit].map((amount) => amount.toLocaleString("en"));
    const rest = ` It finds ${count(leftOut.length, "shared skill")} only by search. For more room, raise ${setting}.`;
    return (
      <p key={agent} class={leftOut.length > 0 ? "notice caution" : "notice dim"}>
        {titleOf(agent)}'s list of skills takes about {used} of {room} {unit}.
        {leftOut.length > 0 && <Prose text={rest} />}
      </p>
    );
  });
  return <>{lines}</>;
}

function rowOf(skill: Shown): Row {
  return {
    ...skill,
    summary: skill.description ?? "",
    tags: skill.project && <span class="tag">project</span>,
    cells: [<span key="from" class="dim">{skill.origin}</span>],
  };
}

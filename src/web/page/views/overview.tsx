import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { printable, shorten } from "../../../base/text.ts";
import type { Concern } from "../../../manage/attention.ts";
import { type Output, request } from "../api.ts";
import { count, firstLine, megabytes, moment } from "../format.ts";
import { type Action, useAction, useAgentTitle, useQuery, useShortPaths, useSurroundings } from "../hooks.ts";
import { ActionButton } from "../parts/controls.tsx";
import { Panel } from "../parts/panel.tsx";
import { PlanForm } from "../parts/plan.tsx";
import { Card, Failure, Path, ProblemCard, Prose } from "../parts/text.tsx";
import { linkTo, type Place } from "../place.ts";
import { AgentDetails, Agents } from "./agents.tsx";
import { keyOf } from "./calls.tsx";
import { Moving } from "./moving.tsx";

const MOST_CONCERNS = 5;
const MESSAGE_LENGTH = 200;

export function Overview({ open }: Place): JSX.Element {
  const { agents, connected, about, folder } = useSurroundings();
  const tools = useQuery("toolCount", { folder }).data;
  const running = useQuery("running", {}).data;
  // Its form goes when the first agent is connected, and another may have failed.
  const setup = useAction();
  const opened = agents.find(({ name }) => name === open);
  return (
    <>
      <div class="sheet">
        <div class="stack wide">
          <div class="row heading">
            <h1>Overview</h1>
            {!!tools && <p class="dim">{count(tools, "tool")} for {count(connected.length, "connected agent")}</p>}
          </div>
          {tools !== undefined && (connected.length === 0 || tools === 0) && (
            <GetStarted hasTools={tools > 0} setup={setup} />
          )}
          <Failure error={connected.length > 0 && connected.length < agents.length && setup.error} />
          <Attention />
          {running && <SilentHubs pids={running.silent_hubs} />}
          <FailingCalls />
          {agents.length > 0 && <Agents sessions={running?.sessions ?? []} />}
          {running && connected.length + running.sessions.length > 0 && <Running {...running} />}
          <Moving />
          {connected.length > 0 && <Doctor />}
          <p class="dim">
            mcp-discovery {about.version} in <Path path={about.home} />
          </p>
        </div>
      </div>
      {opened && (
        <Panel key={open} title={opened.title}>
          <AgentDetails agent={opened} />
        </Panel>
      )}
    </>
  );
}

function GetStarted({ hasTools, setup }: { hasTools: boolean; setup: Action }): JSX.Element {
  const { agents, connected } = useSurroundings();
  const isConnected = connected.length > 0;
  return (
    <Card title="Get started">
      <ol class="start">
        <li class={isConnected ? "done" : undefined}>
          <h3>Connect your agents</h3>
          {isConnected
            ? <p class="dim">{count(connected.length, "agent")} connected.</p>
            : agents.length > 0
            ? <PlanForm name={{ verb: "setup" }} action={setup} submit={`Connect ${count(agents.length, "agent")}`} />
            : (
              <p class="dim">
                None was found. Install one, such as Claude Code or Codex. For any other client,{" "}
                <code>mcp-discovery connect --print</code> gives the command.
              </p>
            )}
        </li>
        <li class={hasTools ? "done" : undefined}>
          <h3>Give them a tool</h3>
          <p class="dim">Write a function, or add an MCP server. Either way, every agent has it at once.</p>
          {!hasTools && (
            <div class="row">
              <a class={isConnected ? "button primary" : "button"} href={linkTo({ view: "tools", add: "tool" })}>
                New tool
              </a>
              <a class="button" href={linkTo({ view: "servers", add: "server" })}>Add a server</a>
            </div>
          )}
        </li>
      </ol>
    </Card>
  );
}

function Attention(): JSX.Element {
  const { data: concerns = [], error } = useQuery("attention", { folder: useSurroundings().folder });
  const [most, setMost] = useState(MOST_CONCERNS);
  if (concerns.length === 0) return <Failure error={error} />;
  const more = concerns.length > most && (
    <button type="button" onClick={() => setMost(Infinity)}>Show all {concerns.length}</button>
  );
  return (
    <Card title="Needs attention" aside={more}>
      {concerns.slice(0, most).map((concern, index) => (
        <ProblemCard key={index} problem={concern}>{fixFor(concern)}</ProblemCard>
      ))}
    </Card>
  );
}

function fixFor({ code, server, serverId, agent }: Concern): JSX.Element | undefined {
  const link = (place: Place, text: string): JSX.Element => <a class="button" href={linkTo(place)}>{text}</a>;
  if (code === "daemon-stopped") return <ActionButton work={() => request("start", {})}>Start it</ActionButton>;
  if (code === "waiting" || code === "untrusted") return link({ view: "waiting" }, "Review…");
  if (agent) return link({ view: "overview", open: agent }, "Connect again…");
  if (server) {
    return link({ view: "servers", open: serverId }, code === "needs-sign-in" ? "Sign in…" : `Open ${server}`);
  }
}

function SilentHubs({ pids }: { pids: number[] }): JSX.Element | null {
  if (pids.length === 0) return null;
  return (
    <Card title="The hub does not answer">
      <div class="problem bad">
        <div>
          The calls of open agents hang (PID:{" "}
          {pids.join(", ")}), and their sessions are not listed here. They carry on once it is replaced.
        </div>
        <ActionButton work={() => request("replaceSilentHubs", {})}>Replace it</ActionButton>
      </div>
    </Card>
  );
}

function FailingCalls(): JSX.Element | null {
  const { data: calls = [] } = useQuery("failingCalls", {}, "logs");
  const [titleOf, short] = [useAgentTitle(), useShortPaths()];
  if (calls.length === 0) return null;
  const all = <a href={linkTo({ view: "calls", show: "failed", hours: "24" })}>All failed calls</a>;
  return (
    <Card title={`${count(calls.length, "tool")} failed when last called`} aside={all}>
      {calls.slice(0, MOST_CONCERNS).map((call) => (
        <div key={keyOf(call)} class="problem bad">
          <div>
            <p>
              <a href={linkTo({ view: "calls", show: "failed", find: call.tool, open: keyOf(call) })}>
                {printable(call.tool)}
              </a>{" "}
              <span class="dim">in {titleOf(call.agent!)}, at {moment(call.time)}</span>
            </p>
            <p>{printable(shorten(firstLine(short(call.message ?? "")), MESSAGE_LENGTH))}</p>
          </div>
        </div>
      ))}
    </Card>
  );
}

function Running({ sessions, servers }: Output<"running">): JSX.Element {
  const titleOf = useAgentTitle();
  const memory = servers.reduce((sum, { memory_bytes }) => sum + (memory_bytes ?? 0), 0);
  return (
    <div class="columns">
      <Card title="Open sessions">
        {sessions.length === 0 ? <p class="dim note">No agent is open.</p> : (
          <table>
            <tbody>
              {sessions.map(({ pid, agent, folder, since }) => (
                <tr key={pid}>
                  <th scope="row">{agent ? titleOf(agent) : "Unnamed client"}</th>
                  <td class="subject">
                    <div>
                      <span class="dim">
                        <Path path={folder} />
                      </span>
                    </div>
                  </td>
                  <td class="number dim">since {moment(since)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </Card>
      <Card title="Running servers" aside={memory > 0 && <span class="dim">{megabytes(memory)} in all</span>}>
        {servers.length === 0 ? <p class="dim note">None. A server starts when an agent first calls it.</p> : (
          <table>
            <tbody>
              {servers.map(({ name, project, pooled, users, memory_bytes }, index) => (
                <tr key={index}>
                  <th scope="row">
                    <a href={linkTo({ view: "servers", named: name, project: project ?? "" })}>{name}</a>
                  </th>
                  <td class="subject dim">
                    {pooled ? `one copy, for ${count(users.length, "session")}` : "one session's own"}
                  </td>
                  <td class="number">{memory_bytes === null ? "remote" : megabytes(memory_bytes)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        )}
      </Card>
    </div>
  );
}

function Doctor(): JSX.Element {
  const { folder } = useSurroundings();
  const titleOf = useAgentTitle();
  const { run, isBusy, error } = useAction();
  const [findings, setFindings] = useState<Output<"doctor">>();
  const faults = findings?.filter(({ status }) => status !== "ok") ?? [];
  const button = (
    <button
      type="button"
      aria-busy={isBusy}
      onClick={() => run(() => request("doctor", { folder }).then(setFindings))}
    >
      {findings ? "Check again" : "Run the checks"}
    </button>
  );
  return (
    <Card title="Doctor" aside={button}>
      <Failure error={error} />
      <p class="dim note" role="status">
        {findings
          ? `${findings.length - faults.length} of ${count(findings.length, "check")} passed.`
          : "Launches each agent's entry as that agent would, and checks the whole chain."}
      </p>
      {faults.map(({ check, agent, status, detail, fix }, index) => (
        <div key={index} class={`problem ${status === "failed" ? "bad" : "warn"}`}>
          <div>
            <p>
              <strong>{agent ? `${titleOf(agent)}, ${check}` : check}:</strong> <Prose text={detail} />
            </p>
            {fix && (
              <p class="dim">
                Run <code>{fix}</code>
              </p>
            )}
          </div>
        </div>
      ))}
    </Card>
  );
}

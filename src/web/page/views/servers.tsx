import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { isError } from "../../../base/problem.ts";
import { request } from "../api.ts";
import { count, megabytes, moment } from "../format.ts";
import { useQuery, useShortPaths } from "../hooks.ts";
import { ActionButton, finder, Search } from "../parts/controls.tsx";
import { AgentSwitches, Legend, Matrix, type Row } from "../parts/matrix.tsx";
import { Panel, Part } from "../parts/panel.tsx";
import { ProjectNote } from "../parts/project.tsx";
import { Empty, Facts, Failure, Output, Path, ProblemCard } from "../parts/text.tsx";
import { linkTo, type Place } from "../place.ts";
import { AddServer } from "./add_server.tsx";
import { Adopt, type Shown, useItems } from "./shared_item.tsx";
import { SignIn } from "./sign_in.tsx";

const MOST_NAMED_TOOLS = 24;

export function Servers({ view, open, add }: Place): JSX.Element {
  const { data: servers, error } = useItems("servers");
  const short = useShortPaths();
  const [typed, setTyped] = useState("");
  const isFound = finder(typed);
  const found = servers?.filter(({ name, runs, origin }) => isFound(name, runs, origin));
  const opened = servers?.find(({ key }) => key === open);
  const rowOf = (server: Shown): Row => ({
    ...server,
    summary: short(server.runs ?? ""),
    tags: server.project && <span class="tag">project</span>,
    cells: [<State key="state" server={server} />, <span key="from" class="dim">{server.origin}</span>],
  });
  return (
    <>
      <div class="list">
        <div class="bar">
          <h1>Servers</h1>
          <Search label="Search servers" value={typed} onInput={setTyped} />
          <a class="button primary" href={linkTo({ view, add: "server" })}>Add a server</a>
        </div>
        <ProjectNote />
        <Failure error={error} />
        {servers?.length === 0 && (
          <Empty title="No servers yet">
            Add an MCP server once, and every agent has it. Those in your agents' own configs would be listed here too.
          </Empty>
        )}
        {!!servers?.length && found?.length === 0 && <Empty title="No server matches">Try fewer words.</Empty>}
        {!!found?.length && (
          <>
            <Matrix
              {...{ view, open, rowOf }}
              noun="Server"
              headings={["State", "From"]}
              items={found}
              search={typed}
            />
            <Legend>{count(found.length, "server")}</Legend>
          </>
        )}
      </div>
      {add && (
        <Panel key="new" view={view} title="Add a server">
          <AddServer />
        </Panel>
      )}
      {opened && (
        <Panel key={open} view={view} title={opened.name}>
          <ServerDetails server={opened} />
        </Panel>
      )}
    </>
  );
}

function State({ server }: { server: Shown }): JSX.Element {
  const { isSelected, needsSignIn, problems = [], toolIds, note } = server;
  if (!isSelected) return <span class="state">Not shared</span>;
  if (needsSignIn) return <span class="state warn">Needs sign-in</span>;
  if (problems.some(isError)) return <span class="state bad">Failed</span>;
  if (note) return <span class="state warn">Left out</span>;
  return toolIds
    ? <span class="state good">{count(toolIds.length, "tool")}</span>
    : <span class="state busy">Starting</span>;
}

function ServerDetails({ server }: { server: Shown }): JSX.Element {
  const { name, runs, isRemote, isOwn, isSelected, isSignedIn, needsSignIn, toolIds = [], problems = [], note } =
    server;
  const folder = server.project;
  const copies =
    useQuery("running", {}).data?.servers.filter((copy) => copy.name === name && copy.project === (folder ?? null)) ??
      [];
  const memory = copies.reduce((sum, { memory_bytes }) => sum + (memory_bytes ?? 0), 0);
  const sessions = new Set(copies.flatMap(({ users }) => users)).size;
  // A server may work without a sign-in, or ask for more rights than the last one gave.
  const [isSigningIn, setSigningIn] = useState(false);
  const [isRemoving, setRemoving] = useState(false);
  return (
    <>
      <Facts
        facts={{
          State: <State server={server} />,
          [isRemote ? "Address" : "Command"]: runs && <Path path={runs} />,
          From: (
            <>
              {server.origin}, in <Path path={server.path} />
            </>
          ),
          "Sign-in": isSignedIn && "Signed in, for every agent",
          Running: copies.length > 0 && `for ${count(sessions, "session")}${memory ? `, in ${megabytes(memory)}` : ""}`,
          Note: problems.length === 0 && note && `It ${note}.`,
        }}
      />
      {(needsSignIn || isSigningIn) && <SignIn name={name} folder={folder} onDone={() => setSigningIn(false)} />}
      {problems.filter(({ code }) => code !== "needs-sign-in").map((problem, index) => (
        <ProblemCard key={index} problem={problem} />
      ))}
      {isSelected && (
        <div class="row">
          <ActionButton work={() => request("restartServer", { name, folder })}>Restart</ActionButton>
          {isRemote && !needsSignIn && (
            <button
              type="button"
              aria-expanded={isSigningIn}
              onClick={() => setSigningIn(!isSigningIn)}
            >
              {isSignedIn ? "Sign in again…" : "Sign in…"}
            </button>
          )}
          {isSignedIn && <ActionButton work={() => request("signOut", { name, folder })}>Sign out</ActionButton>}
          {isOwn && (
            <button type="button" aria-expanded={isRemoving} onClick={() => setRemoving(!isRemoving)}>Remove…</button>
          )}
        </div>
      )}
      {isRemoving && (
        <div class="callout row spread">
          <p>Every agent loses it, and its secrets leave .env.</p>
          <ActionButton kind="danger" work={() => request("removeServer", { name, folder })}>
            Remove {name}
          </ActionButton>
        </div>
      )}
      {toolIds.length > 0 && (
        <Part title="Try a tool">
          <div class="row chips">
            {toolIds.slice(0, MOST_NAMED_TOOLS).map((id) => (
              <a key={id} href={linkTo({ view: "tools", open: id })}>{id}</a>
            ))}
            {toolIds.length > MOST_NAMED_TOOLS && (
              <a href={linkTo({ view: "tools", find: name })}>all {toolIds.length}…</a>
            )}
          </div>
        </Part>
      )}
      {isSelected && !isRemote && <RecentOutput server={name} />}
      <Part title="Who has it">
        <AgentSwitches entry={server} />
      </Part>
      {!isOwn && !server.project && <Adopt kind="servers" name={name} />}
    </>
  );
}

function RecentOutput({ server }: { server: string }): JSX.Element {
  const { data: lines, error } = useQuery("output", { server }, "logs");
  const text = lines?.map(({ time, text }) => `${moment(time)}  ${text}`).join("\n");
  return (
    <Part title="Recent output">
      <Failure error={error} />
      {text
        ? (
          <div class="latest">
            <Output text={text} />
          </div>
        )
        : lines && <p class="dim">It has printed nothing.</p>}
    </Part>
  );
}

// Checks the entries that `adopt` has pointed at us. It starts none of their servers.
import { isAbsolute } from "node:path";
import { type Agent, launchOf } from "../../agents/agent.ts";
import { AGENTS } from "../../agents/registry.ts";
import { statOf } from "../../base/files.ts";
import { firstLine } from "../../base/text.ts";
import { ToolEnvironment } from "../../home/environment.ts";
import type { Home } from "../../home/home.ts";
import { agentsUnsetValue } from "../../servers/config/adopted_entries.ts";
import type { ServerEntry } from "../../servers/config/definition.ts";
import { readEntries } from "../../servers/config/entries.ts";
import { readNamedServer } from "../../servers/config/named_server.ts";
import { ownList } from "../../servers/config/own_list.ts";
import { type Fault, ServerFailure } from "../../servers/failure.ts";
import { prepareStartup, type ServerUser } from "../../servers/startup.ts";
import { type PlacedNamedEntry, readableNamedEntries } from "../moving/entries.ts";
import { readOriginal } from "../moving/originals.ts";
import { withCurrentCommand } from "../moving/pointing.ts";
import { isSignedIn } from "../servers/sign_in_state.ts";
import { savedSettings } from "../sharing/saved.ts";
import { type DoctorContext, failed, ok, ownCommand, type Verdict, warning } from "./check.ts";

export async function checkNamedEntries({ home, state }: DoctorContext): Promise<Verdict[]> {
  const all = await readableNamedEntries(home, AGENTS, state);
  const moved = all.filter(({ agent, entry }) => isGone(launchOf(agent, entry)!.command));
  const others = await Promise.all(
    all.filter((placed) => !moved.includes(placed)).map((placed) => faultOf(home, placed)),
  );
  const faults = others.filter((fault) => fault !== undefined);
  if (moved.length > 0) {
    faults.push(
      failed(`Our program has moved, so ${moved.length} of ${all.length} cannot start`, ownCommand(home, "setup")),
    );
  }
  return all.length === 0 || faults.length > 0 ? faults : [ok(`${all.length}, each with its server`)];
}

/** As after a change of Node versions. */
function isGone(command: string): boolean {
  return isAbsolute(command) && !statOf(command);
}

/** A value that was stored for the server and has been lost, as on another machine. */
async function missingValue(home: Home, agent: Agent, server: ServerEntry): Promise<Fault | undefined> {
  const user: ServerUser = {
    cwd: home.root,
    variables: Deno.env.toObject(),
    inherits: "all",
    unsetAs: (variable) => agentsUnsetValue(home, agent, server.name, variable),
    environment: () => new ToolEnvironment(home).read(savedSettings(home)).variables,
  };
  const error = await prepareStartup(home, server, user, {}).then(() => undefined, (error) => error);
  return error instanceof ServerFailure && error.fault.needs ? error.fault : undefined;
}

async function faultOf(home: Home, placed: PlacedNamedEntry): Promise<Verdict | undefined> {
  const { agent, name, entry, server } = placed;
  const subject = `${agent.title}'s entry ${name}`;
  const definition = await readNamedServer(home, server).catch((error: Error) => error);
  if (definition instanceof Error) {
    const own = await readEntries(ownList(home)).catch(() => []);
    if (own.some((each) => each.name === server && !each.isEnabled)) {
      return warning(`${subject} does not start, as ${server} is switched off in ${home.config}`);
    }
    const fix = readOriginal(home, placed)
      ? ownCommand(home, "server", "export", server, "--agent", agent.name)
      : ownCommand(home, "server", "remove", server);
    return failed(`${subject} cannot work. ${firstLine(definition.message)}`, fix);
  }
  const connect = ownCommand(home, "connect", agent.name);
  if (withCurrentCommand(home, placed) !== entry) return warning(`${subject} is from another installation`, connect);
  if (definition.files[0] !== home.config) {
    return warning(
      `${subject} runs the last definition that worked. Correct ${home.config}`,
      ownCommand(home, "check"),
    );
  }
  const missing = await missingValue(home, agent, definition);
  if (missing) {
    return failed(`${subject} ${missing.reason}`, ownCommand(home, "server", "set", server, ...missing.needs!));
  }
  if (isSignedIn(home, definition) === false) {
    return failed(`${subject} needs a sign-in`, ownCommand(home, "server", "login", server));
  }
  return undefined;
}

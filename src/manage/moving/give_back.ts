// Turns named entries back into entries that work without us.
import { isDeepStrictEqual } from "node:util";
import { type Agent, launchOf, launchPart, withLaunch } from "../../agents/agent.ts";
import { changesOnly, withChanges } from "../../agents/edits.ts";
import { attempt } from "../../base/files.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import { messageOf, ProblemError, UserError } from "../../base/problem.ts";
import { firstLine } from "../../base/text.ts";
import { type Format, type KeyPath, valueAt } from "../../formats/format.ts";
import { splice } from "../../formats/layout.ts";
import type { Home } from "../../home/home.ts";
import type { ServerEntry } from "../../servers/config/definition.ts";
import { readNamedServer } from "../../servers/config/named_server.ts";
import { type Plan, planEach } from "../plan.ts";
import { type DialectEntry, inDialect, withLimits } from "./dialect_entry.ts";
import { describeFile, editEntry, type PlacedNamedEntry } from "./entries.ts";
import { switchedTools } from "./guards.ts";
import { forgetOriginal, isAsAdopted, type Original, readOriginal } from "./originals.ts";

/** Each entry comes back as it was written, or with today's definition if its server has been changed since. */
export function planGivingBack(home: Home, entries: PlacedNamedEntry[]): Promise<Plan> {
  const adoptedAt = (placed: PlacedNamedEntry): number => readOriginal(home, placed)?.adoptedAt ?? 0;
  const latestFirst = entries.toSorted((a, b) => adoptedAt(b) - adoptedAt(a));
  return planEach(latestFirst, (placed) => planGivingBackOne(home, placed));
}

async function planGivingBackOne(home: Home, placed: PlacedNamedEntry): Promise<Plan> {
  const { agent, config, name } = placed;
  const original = readOriginal(home, placed);
  const server = await readNamedServer(home, placed.server, { evenIfOff: true }).catch((error) => {
    if (original && error instanceof UserError) return undefined;
    const hint = "Correct that and try again, or remove the entry.";
    throw new ProblemError({
      file: config,
      message: `Cannot give back the entry "${name}". ${firstLine(messageOf(error))}`,
      hint,
    });
  });
  const isUnchanged = original && (!server || isAsAdopted(home, server, original));
  const first = { ...placed, entry: original?.entry ?? placed.entry };
  const written: DialectEntry = isUnchanged
    ? { entry: original.entry, notes: [] }
    : inDialect(home, server!, first, original?.variables);
  const { entry, notes } = server ? withLimits(first, written, [server.filter]) : written;
  if (server) notes.push(...switchesLeftBehind(home, server, placed));
  // An upgrade may have changed its command, which is no edit of the user's.
  const edited = original ? withLaunch(agent, placed.entry, launchOf(agent, original.named)!) : placed.entry;
  const wanted = structuredClone(original ? keepingEdits(original.named, edited, entry) as JsonObject : entry);
  const stray = launchOf(agent, entry)
    ? []
    : keysOfProcess(agent).filter((key) => key in launchPart(agent, wanted) && !(key in launchPart(agent, entry)));
  for (const key of stray) delete launchPart(agent, wanted)[key];
  if (stray.length > 0) {
    const keys = stray.map((key) => `"${key}"`).join(", ");
    notes.push(`${name} is remote, so ${agent.title}'s entry comes back without what you set in ${keys}.`);
  }

  const target = { ...placed, getsSecret: written.getsSecret };
  async function apply(): Promise<void> {
    await editEntry(home, target, (format, { text }) => {
      const undo = (entry: JsonObject): string | undefined =>
        unspliced(format, withChanges(format, text, placed.path, entry), placed.path, original!.splice);
      // An edit in the midst of what we wrote is taken out first, and made again in the entry that comes back.
      const spliced = original && (undo(edited) ?? undo(original.named));
      return withChanges(format, spliced ?? text, placed.path, wanted);
    });
    forgetOriginal(home, placed);
  }
  const how = isUnchanged ? "as it was" : "with today's definition";
  return {
    actions: [{
      description: `Give ${agent.title} its own entry ${name} back, ${how}, in ${describeFile(target)}`,
      apply,
    }],
    notes,
  };
}

function switchesLeftBehind(home: Home, server: ServerEntry, { agent, name }: PlacedNamedEntry): string[] {
  if (!server.isEnabled) return [`${name} is switched off in ${home.config}, and will be on in ${agent.title}.`];
  const { disabled, asked } = switchedTools(home, server, agent);
  return [[disabled, "are no longer disabled"] as const, [asked, "no longer need a yes"] as const]
    .filter(([tools]) => tools.length > 0)
    .map(([tools, change]) =>
      `In ${agent.title}, these tools of ${name} ${change}: ${tools.join(", ")}. Use its own rules for that.`
    );
}

/** These suit a named entry, which runs a process. Codex refuses a remote entry that has one. */
function keysOfProcess({ entry: { environmentKey = "env" }, inherits: { asks } }: Agent): string[] {
  return [environmentKey, "cwd", ...typeof asks === "object" ? [asks.listKey] : []];
}

/** `target`, with whatever has been changed between `before` and `after`, such as a tool that was approved meanwhile. */
function keepingEdits(before: unknown, after: unknown, target: unknown): unknown {
  if (isDeepStrictEqual(before, after)) return target;
  if (!isObject(after) || !isObject(target)) return after;
  const keys = new Set([...Object.keys(target), ...Object.keys(after)]);
  const pairs = [...keys].map((key) => [key, keepingEdits(valueAt(before, [key]), after[key], target[key])]);
  return Object.fromEntries(pairs.filter(([, value]) => value !== undefined));
}

/** Takes back the very characters that were written, if they are all still there and that changes no other value. */
function unspliced(
  format: Format,
  text: string,
  path: KeyPath,
  { offset, removed, added }: Original["splice"],
): string | undefined {
  const from = format.offsetOf(text, path) + offset;
  if (!text.startsWith(added, from)) return undefined;
  const edited = splice(text, [from, from + added.length], removed);
  return changesOnly(format, format.parse(text), edited, path, attempt(() => valueAt(format.parse(edited), path)))
    ? edited
    : undefined;
}

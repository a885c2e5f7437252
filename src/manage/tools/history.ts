// The call log, as data.
import { basename } from "node:path";
import { matcher } from "../../base/glob.ts";
import { compareText, shorten } from "../../base/text.ts";
import { ToolEnvironment } from "../../home/environment.ts";
import { hiderFor } from "../../home/hiding.ts";
import type { Home } from "../../home/home.ts";
import { callLogPath, type CallRecord, logPath, parseCall, parseRecord, readRecords } from "../../home/log.ts";
import { SettingsFile } from "../../home/settings.ts";
import { Project } from "../../trust/project.ts";
import { trustOf } from "../../trust/record.ts";

/** Output has a pipe of its own, so the last of it can arrive after the result. */
const LATE_OUTPUT_MS = 250;
const MOST_PRINTED = 20;
const LONGEST_PRINTED = 2000;
const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

export interface CallFilter {
  failed?: boolean;
  /** Milliseconds since the epoch. */
  since?: number;
  agent?: string;
  /** A glob over ids. */
  tool?: string;
  /** Each must be in its tool, server, message or folder, in any case. */
  words?: string;
}

export interface Call extends CallRecord {
  /** For a call that failed: the last of what its file or server printed while it ran. */
  printed?: string;
}

export interface ToolUse {
  tool: string;
  calls: number;
  failures: number;
  medianMs: number;
  slowestMs: number;
}

export interface CallReview {
  /** Oldest first. */
  calls: Call[];
  matching: number;
  /** With those that do not match. */
  logged: number;
  /** The most called comes first. */
  byTool: ToolUse[];
  /** Every agent in the log. */
  agents: string[];
}

/** A line of a process's output. */
export interface Printed {
  label: string;
  text: string;
  time: number;
}

/** Reads `2h`, or a date with or without a time, which is local unless it names a zone. Undefined for anything else. */
export function parseSince(text: string, now: number = Date.now()): number | undefined {
  const [, count, unit] = /^(\d+(?:\.\d+)?) ?([smhdw])$/.exec(text) ?? [];
  if (unit) return now - Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS];
  const [, day, time = "00:00"] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d.*))?$/.exec(text) ?? [];
  // `Date` would take the 31st of February for a day in March.
  const isDay = day !== undefined && new Date(day).toJSON()?.startsWith(day);
  return (isDay && Date.parse(`${day}T${time}`)) || undefined;
}

/** The latest calls that pass the filter, oldest first. */
export function findCalls(home: Home, filter: CallFilter, most: number, lines: string[]): Call[] {
  const all = callsIn(lines);
  return latestWithOutput(home, all.filter(passing(filter)), most, all);
}

/** The latest calls that pass the filter, with figures for all that do. */
export function reviewCalls(home: Home, filter: CallFilter, most: number): CallReview {
  const all = callsIn(readRecords(callLogPath(home)));
  const wanted = all.filter(passing(filter));
  const byTool = [...Map.groupBy(wanted, ({ tool }) => tool)].map(([tool, calls]): ToolUse => {
    const times = calls.map(({ duration_ms }) => duration_ms).sort((a, b) => a - b);
    const failures = calls.filter(({ outcome }) => outcome !== "ok").length;
    return { tool, calls: calls.length, failures, medianMs: times[times.length >> 1], slowestMs: times.at(-1)! };
  });
  return {
    calls: latestWithOutput(home, wanted, most, all),
    matching: wanted.length,
    logged: all.length,
    byTool: byTool.sort((a, b) => b.calls - a.calls),
    agents: [...new Set(all.flatMap(({ agent }) => agent ?? []))].sort(),
  };
}

/** The tools whose latest call from an agent has failed, with that call. The newest comes first. */
export function failingCalls(home: Home, since: number): CallRecord[] {
  const calls = callsIn(readRecords(callLogPath(home))).filter(passing({ since }))
    .filter(({ agent, outcome }) => agent && outcome !== "cancelled" && outcome !== "declined");
  const latest = new Map(calls.map((call) => [`${call.tool} ${call.source}`, call]));
  return [...latest.values()].filter(({ outcome }) => outcome !== "ok").sort((a, b) => compareText(b.time, a.time));
}

/** The last lines that a server printed. Its secrets were hidden before they were logged. */
export function recentOutput(home: Home, server: string, most: number): Printed[] {
  return readPrinted(home).filter(({ label }) => label === server).slice(-most);
}

function callsIn(lines: string[]): CallRecord[] {
  return lines.flatMap((line) => parseCall(line) ?? []);
}

function passing({ failed, since = 0, agent, tool = "*", words = "" }: CallFilter): (call: CallRecord) => boolean {
  const isTool = matcher([tool]);
  const wanted = words.toLowerCase().match(/\S+/g) ?? [];
  const hasWord = ({ tool, server, message, folder }: CallRecord, word: string): boolean =>
    [tool, server, message, folder].join(" ").toLowerCase().includes(word);
  return (call) =>
    (!failed || call.outcome !== "ok") && Date.parse(call.time) >= since && isTool(call.tool) &&
    (agent === undefined || call.agent === agent) && wanted.every((word) => hasWord(call, word));
}

function latestWithOutput(home: Home, wanted: CallRecord[], most: number, all: CallRecord[]): Call[] {
  let printedBy: ((call: CallRecord) => string) | undefined;
  return wanted.slice(Math.max(0, wanted.length - most)).map((call) => {
    const printed = call.outcome !== "ok" && call.source && (printedBy ??= readOutput(home, all))(call);
    return printed ? { ...call, printed } : call;
  });
}

/** What the main log puts in brackets before a process's output. */
function labelOf({ server, source }: CallRecord): string {
  return server ?? basename(String(source));
}

function readPrinted(home: Home): Printed[] {
  return readRecords(logPath(home)).map(parseRecord).flatMap(({ time, message }) => {
    const [, label, text] = /^\[(.+?)\] (.*)$/s.exec(message) ?? [];
    return label ? [{ label, text, time: Date.parse(time) }] : [];
  }).sort((a, b) => a.time - b.time);
}

/** Output is in the main log alone, and is matched to a call by its source and time. */
function readOutput(home: Home, calls: CallRecord[]): (call: CallRecord) => string {
  const outputOf = Map.groupBy(readPrinted(home), ({ label }) => label);
  const starts = calls.map((call) => ({ label: labelOf(call), time: Date.parse(call.time) }));
  const startsOf = Map.groupBy(starts.sort((a, b) => a.time - b.time), ({ label }) => label);
  const environment = new ToolEnvironment(home);
  const { variables } = environment.read(new SettingsFile(home).read().settings);
  const hideUsers = hiderFor(environment.own(), variables);

  return (call) => {
    const project = typeof call.project === "string" ? new Project(call.project) : undefined;
    const hideProjects = project && trustOf(project, home) ? hiderFor(environment.own(project.dotenv), {}) : String;
    const [printed = [], others = []] = [outputOf.get(labelOf(call)), startsOf.get(labelOf(call))];
    const began = Date.parse(call.time);
    const ended = began + Math.floor(call.duration_ms);
    const next = others[indexAt(others, Math.max(ended, began + 1))]?.time ?? Infinity;
    const end = indexAt(printed, Math.min(ended + LATE_OUTPUT_MS, next + 1));
    const during = printed.slice(Math.max(indexAt(printed, began), end - MOST_PRINTED), end);
    return shorten(hideUsers(hideProjects(during.map(({ text }) => text).join("\n"))), LONGEST_PRINTED);
  };
}

/** The first place in a sorted list that is not before a time. */
function indexAt(list: { time: number }[], time: number): number {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (list[middle].time < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

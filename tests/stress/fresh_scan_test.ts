// The daemon is never asked to look: file events alone must bring its list to what a new daemon finds.
import assert from "node:assert/strict";
import { basename, dirname, join } from "node:path";
import * as fc from "fast-check";
import { attempt, namesIn } from "../../src/base/files.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { check, report, rounds } from "../support/stress.ts";
import { until } from "../support/wait.ts";
import { LANGUAGES, TYPESCRIPT } from "./support/languages.ts";
import { publishedIn, sleep } from "./support/observe.ts";

// "segment" is also the name of one of the daemon's own files.
const FOLDER = fc.constantFrom("tools/sub", "tools/sub/segment", "tools/other", "outside", "outside/in");
const PLACE = fc.oneof(fc.constant("tools"), FOLDER);
const NAMES = ["tool_a.ts", "tool_b.ts", "helper.ts", ...LANGUAGES.map(({ ending }) => `tool_c.${ending}`)];
const FILE = fc.tuple(PLACE, fc.constantFrom(...NAMES)).map((parts) => parts.join("/"));
const CONTENT = fc.record({
  kind: fc.constantFrom("plain", "plain", "plain", "importing", "broken", "empty"),
  id: fc.constantFrom("w", "x", "y", "z"),
  number: fc.nat(9),
});
const ANY = fc.oneof(FILE, FOLDER, PLACE);
/** Renames, deletions and links pick from what exists by then, or nearly all would fail. */
const STEP = fc.oneof(
  { weight: 5, arbitrary: fc.tuple(fc.constant("write"), FILE, CONTENT) },
  { weight: 2, arbitrary: fc.tuple(fc.constant("rename"), fc.nat(), ANY) },
  { weight: 2, arbitrary: fc.tuple(fc.constant("symlink"), fc.nat(), ANY) },
  { weight: 1, arbitrary: fc.tuple(fc.constant("delete"), fc.nat()) },
  { weight: 3, arbitrary: fc.tuple(fc.constant("pause"), fc.constantFrom(1, 5, 30, 200)) },
);

function textOf(path, { kind, id, number }) {
  const language = LANGUAGES.find(({ ending }) => path.endsWith(ending));
  if (kind === "broken" || kind === "empty") return kind === "broken" ? "def function (" : "";
  if (basename(path).startsWith("helper")) return language.helper(number);
  if (kind === "plain" || language !== TYPESCRIPT) return language.tool(id, `return ${number}`);
  return `${language.importHelper}\nimport { mcpTool } from "mcp_sdk";
    export const ${id} = mcpTool({ description: "Part " + part }, () => ${number});`;
}

function entriesIn(folder) {
  return namesIn(folder).sort().map((name) => join(folder, name))
    .flatMap((path) => [path, ...Deno.lstatSync(path).isDirectory ? entriesIn(path) : []]);
}

function perform(world, [action, subject, detail]) {
  const existing = entriesIn(world);
  const chosen = existing[subject % existing.length];
  const prepared = (path) => (Deno.mkdirSync(dirname(join(world, path)), { recursive: true }), join(world, path));
  if (action === "write") Deno.writeTextFileSync(prepared(subject), textOf(subject, detail));
  else if (action === "rename") Deno.renameSync(chosen, prepared(detail));
  else if (action === "symlink") Deno.symlinkSync(chosen, prepared(detail));
  else Deno.removeSync(chosen, { recursive: true });
  return true;
}

/** A list without what the design has it remember: a broken file's tools, and which of two files holds an id. */
function withoutMemory({ tools, shadowedTools, sources, problems }) {
  const broken = new Set(sources.filter(({ broken }) => broken).map(({ id }) => id));
  const key = ({ source, id }) => `${source} ${id}`;
  const all = [...tools, ...shadowedTools];
  return {
    tools: all.filter(({ source }) => !broken.has(source)).sort((a, b) => key(a).localeCompare(key(b))),
    isEachIdListedOnce: String(tools.map(({ id }) => id)) === String([...new Set(all.map(({ id }) => id))].sort()),
    sources,
    problems: problems.filter(({ message }) => !message.includes("is already used by")),
  };
}

sandboxTest("after any series of writes, renames, deletions and links, the list equals a fresh scan", async (box) => {
  const world = join(box.root, "world");
  const freshHome = join(box.root, "fresh");
  const settings = { tools_dirs: [join(world, "tools")] };
  box.configure(settings);
  await box.ok("start");
  const counts = { series: 0, changes: 0, tools: 0 };

  async function scanAfresh() {
    box.save(join(freshHome, "config.json"), JSON.stringify(settings));
    await box.ok("start", "--home", freshHome);
    const catalog = publishedIn(freshHome);
    await box.ok("stop", "--home", freshHome);
    Deno.removeSync(join(freshHome, "cache", "catalog.bin"));
    return withoutMemory(catalog);
  }

  const property = fc.property(fc.array(STEP, { minLength: 8, maxLength: 30, size: "max" }), async (steps) => {
    attempt(() => Deno.removeSync(world, { recursive: true }));
    Deno.mkdirSync(join(world, "tools"), { recursive: true });
    for (const step of steps) {
      if (step[0] === "pause") await sleep(step[1]);
      else if (attempt(() => perform(world, step))) counts.changes++;
    }
    const expected = await scanAfresh();
    assert.ok(expected.isEachIdListedOnce);
    await until("the lists agree", () => (assert.deepEqual(withoutMemory(publishedIn(box.home)), expected), true));
    counts.series++;
    counts.tools += expected.tools.length;
  });
  // Shrinking would wait out every failure again.
  await check(property, rounds(3, 100), { endOnFailure: true });
  report(counts);
});

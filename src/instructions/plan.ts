// Works out what each agent's files need, so that it reads the shared text exactly once. Nothing is written here.
import type { LocatedAgent } from "../agents/locate.ts";
import { AGENTS } from "../agents/registry.ts";
import { decodeForEditing } from "../base/editable_text.ts";
import { decodeText, targetOf } from "../base/files.ts";
import { matcher } from "../base/glob.ts";
import { LIMITS } from "../base/limits.ts";
import { placeAt, type Problem, ProblemError } from "../base/problem.ts";
import type { Home } from "../home/home.ts";
import { Audit } from "../home/ownership.ts";
import type { Placement, State } from "../home/state.ts";
import type { WatchLists } from "../watch/interest.ts";
import { withoutMarks } from "./block.ts";
import {
  blocksOf,
  importLine,
  importsIn,
  InstructionTexts,
  portablePath,
  readForEditing,
  readInstructionBytes,
} from "./files.ts";
import { type Reader, readerOf, type Surroundings } from "./readers.ts";
import { remainder } from "./remainder.ts";

/** How one connected agent stands to the shared text. */
export interface Delivery {
  agent: string;
  state:
    /** It reads the shared file itself. */
    | "imported"
    /** A block has the text, or the part of it that the agent lacks. */
    | "copied"
    /** It reads all of the text without a change for its sake. */
    | "has"
    | "excluded"
    /** It has no file for instructions that hold in every project. */
    | "unsupported"
    /** It has yet to write its own defaults, at its first start. */
    | "waiting"
    /** A problem says why. */
    | "blocked"
    /** Its file has yet to be written, or could not be. */
    | "behind"
    /** There is no shared text. */
    | "idle";
  file?: string;
}

/** With no `content`, the block in the file is removed. */
export interface BlockChange {
  type: "block";
  agent: string;
  file: string;
  content?: string;
}

/** An item joins or leaves the list of files in an agent's config. */
export interface ListChange {
  type: "list" | "unlist";
  agent: string;
  file: string;
  item: string;
}

export type Change = BlockChange | ListChange;

export interface InstructionsPlan {
  deliveries: Delivery[];
  changes: Change[];
  problems: Problem[];
  watch: WatchLists;
}

/** Empty if there is no such file. Throws a `ProblemError` if it cannot be read, or others can write to it. */
export function readSharedText(home: Home): string {
  const exposure = new Audit().findExposure([home.instructions]);
  if (exposure) throw new ProblemError(exposure);
  const { text } = decodeForEditing(
    readInstructionBytes(home.instructions, LIMITS.instructionsBytes),
    home.instructions,
  );
  return withoutMarks(blocksOf(home).without(text));
}

/** `excluded` has the names of agents, or patterns. */
export async function planInstructions(home: Home, state: State, excluded: string[]): Promise<InstructionsPlan> {
  const planner = new Planner(home, state.instructions ?? []);
  const places = AGENTS.flatMap((agent) =>
    state.agents[agent.name] ? [{ agent, ...state.agents[agent.name], isFound: true }] : []
  );
  await planner.plan(places, matcher(excluded));
  const { deliveries, changes, problems, texts } = planner;
  return {
    deliveries: places.flatMap(({ agent }) => deliveries.get(agent.name) ?? []),
    changes,
    problems,
    watch: { folders: [...texts.folders], paths: [...texts.paths] },
  };
}

class Planner implements Surroundings {
  readonly texts = new InstructionTexts();
  readonly blocks;
  readonly deliveries = new Map<string, Delivery>();
  readonly changes: Change[] = [];
  readonly problems: Problem[] = [];
  /** The blocks that there should be, by real path, as agents' files are often links to one another. */
  readonly #wanted = new Map<string, BlockChange>();
  readonly #listed: ListChange[] = [];
  /** The agents whose files are left as they are, since something that decides about them cannot be read. */
  readonly #frozen = new Set<string>();
  #shared = "";

  constructor(private readonly home: Home, readonly placements: Placement[]) {
    this.blocks = blocksOf(home);
    // A file with hard links keeps the name under which it was recorded.
    for (const { file } of placements) this.texts.realPath(file);
  }

  async plan(places: LocatedAgent[], isExcluded: (agent: string) => boolean): Promise<void> {
    const { instructions } = this.home;
    this.texts.paths.add(instructions).add(targetOf(instructions));
    const included = places.map(({ agent }) => agent.name).filter((name) => !isExcluded(name));
    if (included.length > 0) await this.#unlessBlocked(included, () => void (this.#shared = readSharedText(this.home)));
    const readers: Reader[] = [];
    for (const place of places.filter(({ agent }) => !this.#frozen.has(agent.name))) {
      const { name, instructions: rule } = place.agent;
      this.deliveries.set(name, { agent: name, state: !rule ? "unsupported" : isExcluded(name) ? "excluded" : "idle" });
      if (rule) await this.#unlessBlocked([name], async () => void readers.push(await readerOf(place, rule, this)));
    }
    // A file that several agents read comes first, since a block there may leave the others with nothing to add.
    const readFiles = readers.flatMap(({ files, rule }) => [...this.#textsOf(files, rule.followsImports).keys()]);
    const audienceOf = ({ target }: Reader): number =>
      readFiles.filter((file) => target && file === this.texts.realPath(target)).length;
    readers.sort((a, b) => audienceOf(b) - audienceOf(a));
    for (const reader of this.#shared ? readers : []) {
      const { name } = reader.place.agent;
      if (isExcluded(name)) continue;
      await this.#unlessBlocked([name], () => void this.deliveries.set(name, { agent: name, ...this.#serve(reader) }));
    }
    for (const reader of readers.filter(({ place }) => isExcluded(place.agent.name))) {
      const file = reader.files.find((file) => this.#carriesText(reader, file));
      this.deliveries.get(reader.place.agent.name)!.file = file;
    }
    this.#compareBlocks(readers);
    this.#compareLists(readers);
  }

  async #unlessBlocked(agents: string[], step: () => Promise<void> | void): Promise<void> {
    try {
      await step();
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      this.problems.push(error.problem);
      for (const agent of agents) {
        this.#frozen.add(agent);
        this.deliveries.set(agent, { agent, state: "blocked", file: error.problem.file });
      }
    }
  }

  #serve(reader: Reader): Omit<Delivery, "agent"> {
    const { place: { agent }, rule, target, list } = reader;
    let content = this.#lackedBy(reader, reader.files);
    if (content === "") {
      return { state: "has", file: reader.files.find((file) => this.#carriesText(reader, file)) ?? reader.own };
    }
    if (target === undefined) return { state: "waiting", file: reader.candidates[0] };

    const file = this.texts.realPath(target);
    const isWhole = content === this.#shared && !this.#wanted.has(file);
    const item = portablePath(isWhole ? this.home.instructions : target);
    if (list) this.#listed.push({ type: "list", agent: agent.name, file: list.config, item });
    if (list && isWhole) return { state: "imported", file: list.config };

    const { text } = readForEditing(file);
    const isImport = isWhole && rule.followsImports;
    // Two agents that lack different parts share this file, so it gets all that it lacks itself.
    if (this.#wanted.has(file)) content = remainder(this.#shared, [this.blocks.without(text)]);
    if (isImport) content = importLine(this.home.instructions);
    const obstacle = obstacleTo(reader, this.blocks.with(text, content), content);
    if (obstacle) {
      this.problems.push({ file: this.home.instructions, ...obstacle });
      return { state: "blocked", file: target };
    }
    this.#wanted.set(file, { type: "block", agent: agent.name, file, content });
    const old = this.blocks.find(text);
    return {
      state: old?.isEdited && old.content !== content ? "blocked" : isImport ? "imported" : "copied",
      file: target,
    };
  }

  #carriesText(reader: Reader, file: string): boolean {
    return this.#shared !== "" && this.#lackedBy(reader, [file]) === "";
  }

  /** What an agent will find in these files and their imports, by real path, with only the blocks planned so far. */
  #textsOf(files: string[], followsImports = false, found = new Map<string, string[]>()): Map<string, string[]> {
    for (const file of files) {
      const real = this.texts.realPath(file);
      if (found.has(real)) continue;
      const texts = [this.blocks.without(this.texts.text(file) ?? ""), this.#wanted.get(real)?.content ?? ""];
      found.set(real, texts);
      if (followsImports) this.#textsOf(texts.flatMap((text) => importsIn(text, file)), true, found);
    }
    return found;
  }

  #lackedBy({ rule }: Reader, files: string[]): string {
    return remainder(this.#shared, [...this.#textsOf(files, rule.followsImports).values()].flat());
  }

  #compareBlocks(readers: Reader[]): void {
    const recorded = this.placements.filter(({ item }) => item === undefined);
    const agentOf = new Map([
      ...readers.flatMap(({ place, candidates }) =>
        candidates.map((file) => [this.texts.realPath(file), place.agent.name] as const)
      ),
      ...[...recorded, ...this.#wanted.values()].map(({ file, agent }) => [this.texts.realPath(file), agent] as const),
    ]);
    for (const [file, agent] of agentOf) {
      if (this.#frozen.has(agent)) continue;
      const wanted = this.#wanted.get(file);
      const block = this.blocks.find(this.texts.text(file) ?? "");
      const isRecorded = recorded.some((each) => this.texts.realPath(each.file) === file);
      const isSame = block?.content === wanted?.content;
      if (block?.isEdited && !isSame) this.problems.push(this.#editedBlock(file));
      else if (!isSame || block?.isEdited || isRecorded !== (wanted !== undefined)) {
        this.changes.push(wanted ?? { type: "block", agent, file });
      }
    }
  }

  #compareLists(readers: Reader[]): void {
    for (const { agent, file, item } of this.placements) {
      const isWanted = this.#listed.some((each) => each.file === file && each.item === item);
      if (item && !isWanted && !this.#frozen.has(agent)) this.changes.push({ type: "unlist", agent, file, item });
    }
    const isListed = ({ file, item }: ListChange): boolean =>
      readers.some(({ list }) => list?.config === file && list.items.includes(item));
    this.changes.push(...this.#listed.filter((change) => !isListed(change)));
  }

  #editedBlock(file: string): Problem {
    const text = decodeText(readInstructionBytes(file) ?? new Uint8Array());
    return {
      ...placeAt(file, text, this.blocks.find(text)?.start ?? 0),
      message: `The block from ${this.home.instructions} has been edited here, so it is left as it is.`,
      hint: "Move your edit into that file, or out of the block. Then delete the block, with its first and last lines.",
    };
  }
}

/** What would cost the agent the user's own text, in the file that `text` is to replace. */
function obstacleTo(
  { place: { agent }, rule }: Reader,
  text: string,
  content: string,
): Omit<Problem, "file"> | undefined {
  const leaveOut = `or run \`mcp-discovery unshare instructions --agent ${agent.name}\`.`;
  const notGiven = `${agent.title} does not get these instructions`;
  if (text.length > (rule.mostCharacters ?? Infinity)) {
    const message = `${notGiven}: with its own they pass the ${rule.mostCharacters} characters that it reads.`;
    return { message, hint: `Shorten them, ${leaveOut}` };
  }
  const phrase = rule.refuses?.map((pattern) => pattern.exec(content)?.[0]).find(Boolean);
  if (phrase === undefined) return undefined;
  const message = `${notGiven}: it may take ${JSON.stringify(phrase)} for an attack, and drop its own with them.`;
  return { message, hint: `Reword that, ${leaveOut}` };
}

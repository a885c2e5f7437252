// Makes a package of the parts that were picked. Skills and plugins keep their places in the repository's layout, so
// that the relative paths in them still lead somewhere.
import { posix } from "node:path";
import { compareText } from "../../base/text.ts";
import { isToolFile } from "../../runtimes/file_kinds.ts";
import { SKILL_FILE } from "../../skills/find.ts";
import { listFiles, type Package, type PackedFile, sha256 } from "../archive.ts";
import { checkPaths, type Manifest, REPOSITORY_FORMAT, type Source } from "../manifest.ts";
import { DATA_FILES, isLocalName, SOURCE_FILES, TOOLS } from "../names.ts";
import { Copies, mentionedOutside } from "./copies.ts";
import type { Checkout, Part } from "./repository.ts";
import { DATA, DATA_NAME, obstacleOf, ownEntryOf, ROOT, ROOT_NAME, settingsOf } from "./servers.ts";
import { plainName } from "./survey.ts";
import { inside, isInside, parentOf } from "./tree.ts";

/** A project's own .gitignore usually hides folders such as `dist`, without which a plugin does not run. */
const SOURCE_GITIGNORE = "!*/\nnode_modules/\n.venv/\n__pycache__/\n";
/** This file makes the data folder exist in every clone, and keeps what is written there out of git. */
const DATA_GITIGNORE = "*\n!/.gitignore\n";
const VARIABLE = /\$\{(\w+)\}|\$(\w+)/g;

type Skill = NonNullable<Manifest["skill_folders"]>[number];
type Server = NonNullable<Manifest["servers"]>[number];

/** What depends on where the package goes. */
export interface Destination {
  name: string;
  /** How a skill's text is to spell the package's folder. */
  folder: string;
  /** Whether something other than this package has the name. */
  isTaken(kind: "skill" | "server", name: string): boolean;
  previous: Manifest | undefined;
}

export function assemble(source: Source, parts: Part[], destination: Destination): Package & { leftOut: string[] } {
  const assembly = new Assembly(destination);
  for (const part of parts) assembly.add(part);
  return assembly.finish(source, parts);
}

class Assembly {
  readonly #copies = new Copies();
  /** Files that we write or rewrite, by path in the package. */
  readonly #written = new Map<string, string>();
  readonly #folders = new Map<Checkout, string>();
  /** By the skill's name and text, as plugins of one marketplace often share a skill. */
  readonly #skills = new Map<string, Skill>();
  readonly #servers: Server[] = [];
  readonly #leftOut: string[] = [];

  constructor(private readonly destination: Destination) {}

  add(part: Part): void {
    const { plugin } = part;
    for (const skill of part.skills) this.#addSkill(part, skill);
    for (const server of part.servers) this.#addServer(part, server);
    if (part.toolFiles.length > 0) this.#addTools(part);
    this.#leftOut.push(...plugin?.faults ?? []);
  }

  finish(source: Source, parts: Part[]): Package & { leftOut: string[] } {
    if (this.#folders.size > 0) this.#written.set(`${SOURCE_FILES}.gitignore`, SOURCE_GITIGNORE);
    const written = [...this.#written].map(([path, text]) => ({ path, bytes: encode(text), executable: false }));
    const files: PackedFile[] = [...this.#copies.read().filter(({ path }) => !this.#written.has(path)), ...written]
      .sort((a, b) => compareText(a.path, b.path));
    checkPaths(files.map(({ path }) => path), { isInstalled: true });
    const hashes = listFiles(files);
    const plugins = parts.flatMap(({ plugin }) => plugin ?? []);
    const version = plugins.length === 1 ? /^[\w.+-]{1,64}$/.exec(plugins[0].version ?? "")?.[0] : undefined;
    const others = [...new Set(parts.map(({ checkout }) => checkout.source))]
      .filter(({ address, commit }) => address !== source.address || commit !== source.commit);
    const skills = [...this.#skills.values()];
    const manifest: Manifest = {
      format: REPOSITORY_FORMAT,
      name: this.destination.name,
      version: version ?? source.commit?.slice(0, 7) ?? "local",
      source,
      ...others.length > 0 && { plugin_sources: others },
      tools: [],
      skills: skills.map(({ name }) => name),
      skill_folders: skills,
      servers: this.#servers.map((server) => server.data ? { ...server, revision: revisionOf(hashes) } : server),
      needs: { npm: {}, downloads: [], python: [], python_modules: [] },
      files: hashes,
    };
    const extras = Map.groupBy(
      plugins.flatMap(({ name, extras }) => extras.map((what) => ({ what, name }))),
      ({ what }) => what,
    );
    const unusable = [...extras].map(([what, of]) => `${what}, in ${of.map(({ name }) => name).join(", ")}`);
    return { manifest, files, leftOut: [...new Set([...unusable, ...this.#leftOut, ...this.#copies.leftOut])] };
  }

  /** Where a path of a repository is in the package. */
  #pathOf(checkout: Checkout, path: string): string {
    const isFree = (name: string): boolean => ![...this.#folders.values()].includes(name);
    const folder = this.#folders.getOrInsertComputed(
      checkout,
      () => firstFree([plainName(checkout.name) || "files"], isFree),
    );
    return inside(SOURCE_FILES + folder, path);
  }

  #copy({ checkout }: Part, path: string): string {
    const to = this.#pathOf(checkout, path);
    this.#copies.add(checkout.tree, path, to);
    return to;
  }

  #makeDataFolder(plugin: string | undefined): string {
    const folder = DATA_FILES + (plainName(plugin ?? "") || "plugin");
    this.#written.set(`${folder}/.gitignore`, DATA_GITIGNORE);
    return folder;
  }

  #addSkill(part: Part, { name: given, folder }: Part["skills"][number]): void {
    const { checkout: { tree, source }, plugin } = part;
    const original = tree.text(inside(folder, SKILL_FILE))!;
    const key = `${given}\n${original}`;
    const shared = this.#skills.get(key);
    if (shared) return void (plugin && shared.plugins.push(plugin.name));

    const path = this.#copy(part, folder);
    const mentioned = new Set(mentionedOutside(tree, folder));
    for (const each of mentioned) {
      // What is beside a shared file is usually needed with it.
      const isShared = tree.isFile(each) && !isInside(folder, parentOf(each));
      this.#copy(part, isShared ? parentOf(each) : each);
    }
    const spelled = (path: string): string => `${this.destination.folder}/.${path}`;
    // Only the plugin's own agent would fill these in, and only for a copy that it had installed itself.
    let text = original.replace(VARIABLE, (whole, braced?: string, bare?: string) => {
      const variable = (braced ?? bare)!;
      if (ROOT_NAME.test(variable) && plugin) return spelled(this.#copy(part, plugin.root));
      if (DATA_NAME.test(variable) && plugin) return spelled(this.#makeDataFolder(plugin.name));
      return variable === "CLAUDE_SKILL_DIR" ? spelled(path) : whole;
    });
    // Agents keep plugins' skills apart by a prefix, so many are called "setup" or "configure".
    const prefixed = plainName(`${plugin?.name ?? stemOf(source)}-${given}`);
    const before = this.destination.previous?.skill_folders?.find((skill) => skill.folder === path)?.name;
    const name = firstFree(
      [...before === prefixed ? [before] : [given], prefixed],
      (name) => !this.destination.isTaken("skill", name) && !this.#skills.values().some((skill) => skill.name === name),
    );
    if (name !== given) text = withName(text, name);
    if (text !== original) this.#written.set(`${path}/${SKILL_FILE}`, text);
    this.#skills.set(key, { name, folder: path, plugins: plugin ? [plugin.name] : [] });
  }

  #addServer(part: Part, published: Part["servers"][number]): void {
    const [{ tree }, plugin] = [part.checkout, part.plugin!];
    const obstacle = obstacleOf(published);
    if (obstacle) return void this.#leftOut.push(`the server ${published.name}, which ${obstacle}`);
    const entry = ownEntryOf(published, (path) => tree.isFile(inside(plugin.root, path)));
    const written = JSON.stringify(entry);
    const root = written.includes(ROOT) ? this.#copy(part, plugin.root) : undefined;
    const isSame = (other: Server): boolean =>
      other.published_name === published.name && other.root === root && JSON.stringify(other.entry) === written;
    if (this.#servers.some(isSame)) return;

    const plain = (name: string): string => name.replace(/[^\w.-]+/g, "-").replace(/^[_.-]+/, "") || "server";
    // Its tools' ids, its stored values and its sign-in go by its name, so it keeps the one that it was given.
    const before = this.destination.previous?.servers
      ?.find((server) => server.plugin === plugin.name && server.published_name === published.name)?.name;
    const wanted = [before ?? plain(published.name), plain(`${plugin.name}-${published.name}`)];
    const isFormerName = (name: string): boolean =>
      name !== before && !!this.destination.previous?.servers?.some((server) => server.name === name);
    const name = firstFree(wanted, (name) =>
      !this.destination.isTaken("server", name) && !isFormerName(name) &&
      !this.#servers.some((server) => server.name === name));
    this.#servers.push({
      name,
      plugin: plugin.name,
      published_name: published.name,
      entry,
      settings: settingsOf(published),
      root,
      data: root || written.includes(DATA) ? this.#makeDataFolder(plugin.name) : undefined,
    });
  }

  /** Tools may read any file beside them, so all of those come along, but for skills and tools that were not picked. */
  #addTools({ checkout: { tree, source }, toolFiles }: Part): void {
    const top = source.path ?? "";
    const usual = inside(top, "tools");
    const isSelfContained = toolFiles.every((file) => isInside(file, usual)) &&
      !mentionedOutside(tree, usual).some((path) => /\.([cm]?[jt]s|json)$/.test(path));
    const isUnwanted = (path: string): boolean =>
      isLocalName(posix.basename(path)) || tree.isFile(inside(path, SKILL_FILE)) ||
      tree.isFile(inside(path, "pyvenv.cfg")) || (isToolFile(path) && tree.isFile(path) && !toolFiles.includes(path));
    const root = isSelfContained ? usual : top;
    for (const [name] of tree.children(root)) this.#copies.add(tree, inside(root, name), TOOLS + name, isUnwanted);
  }
}

function encode(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}

function stemOf({ address }: Source): string {
  return address.replace(/\.git$/, "").split(/[/:]/).filter((step) => step && step !== "skills").at(-1) ?? "";
}

/** If all are taken, the last gets a number. */
function firstFree(names: string[], isFree: (name: string) => boolean): string {
  let name = names.find(isFree);
  for (let number = 2; name === undefined; number++) name = [`${names.at(-1)}-${number}`].find(isFree);
  return name;
}

function withName(skill: string, name: string): string {
  return skill.replace(
    /^(---[ \t]*(\r?\n))([^]*?)^(?=---)/m,
    (_, fence: string, lineEnd: string, fields: string) =>
      `${fence}name: ${name}${lineEnd}${fields.replace(/^["']?name["']?[ \t]*:.*\r?\n([ \t].*\r?\n)*/m, "")}`,
  );
}

/** An update replaces the folder that a server runs in, so the server must start again, and be listed again. */
function revisionOf(files: Manifest["files"]): string {
  return sha256(encode(JSON.stringify(files))).slice(0, 12);
}

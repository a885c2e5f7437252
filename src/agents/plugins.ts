// Plugins and extensions: folders that an agent installs, which bring servers and skills of their own.
import { join, resolve } from "node:path";
import { FileCache } from "../base/file_cache.ts";
import { attempt, decodeText, isWithin, namesIn, statOf } from "../base/files.ts";
import { isObject, type JsonObject, parseJson } from "../base/json.ts";
import { compareText } from "../base/text.ts";
import type { TemplatePart } from "./variables.ts";

export interface Plugin {
  name: string;
  /** What its agent's settings call it. */
  id: string;
  root: string;
  /** Of two with one name, the later counts. */
  servers: { name: string; entry: JsonObject; file: string }[];
  /** Folders that each are a skill or hold skills. They need not exist. */
  skills: string[];
  /** What `${NAME}` stands for in its entries, such as its own folder. */
  constants: Record<string, TemplatePart>;
  /** What its agent knows of it besides, for that agent's dialect. */
  manifest: JsonObject;
}

const parsed = new FileCache((bytes) => parseJson(decodeText(bytes)));

/** Reads plugins' files, and remembers which, so that they can be watched. */
export class PluginFiles {
  readonly paths = new Set<string>();

  /** Empty if it is missing or damaged. The agent then cannot load it either, and is the one to say so. */
  json(path: string): JsonObject {
    this.paths.add(path);
    const value = attempt(() => parsed.get(path)?.value);
    return isObject(value) ? value : {};
  }

  folders(parent: string): string[] {
    this.paths.add(parent);
    return namesIn(parent).filter((name) => name[0] !== "." && statOf(join(parent, name))?.isDirectory).sort(
      compareText,
    );
  }
}

/** The paths that a manifest gives, one or a list. Agents refuse any that leads out of the plugin. */
export function pathsIn(root: string, given: unknown): string[] {
  return [given].flat().filter((path) => typeof path === "string").map((path) => resolve(root, path))
    .filter((path) => isWithin(path, root));
}

/** The servers that `manifest` gives: written out, or as the path of a file, or as a list of either. */
export function serversIn(root: string, manifest: string, given: unknown, files: PluginFiles): Plugin["servers"] {
  return [given].flat().flatMap((item) => {
    const [file = manifest] = pathsIn(root, item);
    const content = file === manifest ? item : files.json(file);
    const table = isObject(content) ? content.mcpServers ?? content : undefined;
    return Object.entries(isObject(table) ? table : {})
      .flatMap(([name, entry]) => isObject(entry) ? [{ name, entry, file }] : []);
  });
}

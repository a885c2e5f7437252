import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { Check, type XStatic } from "typebox/schema";
import { FileCache } from "../base/file_cache.ts";
import { decodeText } from "../base/files.ts";
import { messageOf, placeAt, type Problem } from "../base/problem.ts";
import { snakeCase } from "../base/text.ts";
import { explainInvalid, type Fault, findUnknownKeys, formatFault } from "../schemas/faults.ts";
import { expandPath, type Home } from "./home.ts";

export const SETTINGS_VERSION = 1;

// Written out, as TypeBox's builder would be loaded at every start for this alone.
const NAMES = { type: "array", items: { type: "string", minLength: 1 } } as const;
const SELECTION = { type: "object", properties: { include: NAMES, exclude: NAMES } } as const;
const AGENT = { type: "object", properties: { allowed_tools: NAMES, disabled_tools: NAMES } } as const;
const SCHEMA = {
  type: "object",
  properties: {
    version: { type: "integer", minimum: 1, maximum: SETTINGS_VERSION },
    tools_dirs: NAMES,
    disabled_tools: NAMES,
    pass_env: NAMES,
    agents: { type: "object", additionalProperties: AGENT },
    share: { type: "object", properties: { skills: SELECTION, servers: SELECTION } },
  },
} as const;

export type Settings = XStatic<typeof SCHEMA>;

export interface SettingsReading {
  /** Undefined when the file cannot be understood. Nothing may then be assumed to be allowed. */
  settings: Settings | undefined;
  problems: Problem[];
}

const UNREADABLE_HINT = "Until the file is mended, running agents keep their last settings and new ones get no tools.";

export function parseSettings(text: string, file: string): SettingsReading {
  const at = (offset: number, message: string, hint: string): Problem => ({
    ...placeAt(file, text, offset),
    message,
    hint,
  });
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors.length > 0) {
    const cause = snakeCase(printParseErrorCode(errors[0].error)).replaceAll("_", " ");
    return {
      settings: undefined,
      problems: [at(errors[0].offset, `This is not valid JSON: ${cause}.`, UNREADABLE_HINT)],
    };
  }
  if (!tree) return { settings: {}, problems: [] };

  const repeated = findRepeatedKey(tree);
  if (repeated) {
    const problem = at(repeated.offset, `"${repeated.value}" is given twice.`, `Keep one. ${UNREADABLE_HINT}`);
    return { settings: undefined, problems: [problem] };
  }
  const value: unknown = getNodeValue(tree);
  const locate = (hint: string) => (fault: Fault): Problem =>
    at(findNodeAtLocation(tree, fault.path)?.offset ?? 0, formatFault(fault), hint);
  if (!Check(SCHEMA, value)) {
    return { settings: undefined, problems: explainInvalid(value, SCHEMA).map(locate(UNREADABLE_HINT)) };
  }
  const problems = findUnknownKeys(value, SCHEMA).map(locate("It has no effect. Rename or remove it."));
  return { settings: value as Settings, problems };
}

/** The second of two equal keys would silently undo the first, allowlist and all. */
function findRepeatedKey(node: Node): Node | undefined {
  const children = node.children ?? [];
  const seen = new Set<string>();
  for (const property of node.type === "object" ? children : []) {
    const [key] = property.children!;
    if (seen.has(key.value)) return key;
    seen.add(key.value);
  }
  return children.map(findRepeatedKey).find(Boolean);
}

/** Follows `config.json`. While the file is unreadable, the last settings that this process understood stay in force. */
export class SettingsFile {
  readonly #cache = new FileCache((bytes, path) => {
    const text = decodeText(bytes);
    return { ...parseSettings(text, path), isBlank: text.trim() === "" };
  });
  #lastGood: Settings | undefined;

  constructor(private readonly home: Home) {}

  read(): SettingsReading {
    const file = this.home.config;
    try {
      const reading = this.#cache.get(file)?.value ?? { settings: {}, problems: [], isBlank: false };
      // A file is blank for an instant whenever an editor saves it in place.
      this.#lastGood = reading.isBlank ? this.#lastGood ?? {} : reading.settings ?? this.#lastGood;
      return { settings: this.#lastGood, problems: reading.problems };
    } catch (error) {
      const problem = { file, message: `Cannot read the settings: ${messageOf(error)}`, hint: UNREADABLE_HINT };
      return { settings: this.#lastGood, problems: [problem] };
    }
  }
}

/** Relative folders start from the home, never from the current folder. */
export function toolsFolders(settings: Settings, home: Home): string[] {
  return [...new Set(settings.tools_dirs?.map((folder) => expandPath(folder, home.root)) ?? [home.tools])];
}

// Reads an agent's config.
import { unlessMissing } from "../base/files.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { formatBytes, LIMITS } from "../base/limits.ts";
import { messageOf, type Place, ProblemError } from "../base/problem.ts";
import type { Agent } from "./agent.ts";
import { type Format, loadFormat, SyntaxFault } from "./formats/format.ts";

const BYTE_ORDER_MARK = "\ufeff";
const LEFT_ALONE = "The file was left as it is.";

/** One agent's config file. A `LocatedAgent` is one. */
export interface ConfigFile {
  agent: Agent;
  config: string;
}

export interface Config {
  /** Undefined if there is no such file. */
  bytes: Uint8Array | undefined;
  /** The byte order mark that comes before the text, if any. */
  mark: string;
  text: string;
  value: JsonObject;
}

/** A file that is missing or empty reads as an empty object. Any fault is thrown as a `ProblemError`. */
export async function readConfig({ agent, config: file }: ConfigFile): Promise<Config> {
  const format = await loadFormat(agent.format);
  const bytes = readConfigBytes({ agent, config: file });
  const whole = decode(bytes, file);
  const mark = whole.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  const text = whole.slice(mark.length);
  return { bytes, mark, text, value: parseConfig(format, text, file) };
}

export function readConfigBytes({ agent, config: file }: ConfigFile): Uint8Array | undefined {
  const limit = LIMITS.agentConfigBytes[agent.format];
  try {
    return unlessMissing(() => {
      const { isFile, size } = Deno.statSync(file);
      if (!isFile) throw new Error("it is not a regular file");
      if (size <= limit) return Deno.readFileSync(file);
      throw new Error(`it is ${formatBytes(size)}, and the limit is ${formatBytes(limit)}`);
    });
  } catch (error) {
    const message = `Cannot read this config: ${messageOf(error)}.`;
    throw new ProblemError({ file, message, hint: `Make it a file that you can read. ${LEFT_ALONE}` });
  }
}

/** Strictly: a byte that was replaced on the way in would be lost on the way out. */
function decode(bytes: Uint8Array | undefined, file: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    const text = new TextDecoder().decode(bytes);
    const place = placeOf(file, text, text.indexOf("\ufffd"));
    throw new ProblemError({ ...place, message: "This is not UTF-8 text.", hint: `Save it as UTF-8. ${LEFT_ALONE}` });
  }
}

function parseConfig(format: Format, text: string, file: string): JsonObject {
  try {
    const value = format.parse(text);
    if (value === undefined || isObject(value)) return value ?? {};
    throw new SyntaxFault("a config is a set of keys and values", text.search(/\S/));
  } catch (error) {
    if (!(error instanceof SyntaxFault || error instanceof RangeError)) throw error;
    const [cause, offset] = error instanceof SyntaxFault ? [error.message, error.offset] : ["it nests too deeply", 0];
    throw new ProblemError({
      ...placeOf(file, text, offset),
      message: `This is not valid ${format.title}: ${cause}.`,
      hint: `Mend it and try again. ${LEFT_ALONE}`,
    });
  }
}

export function placeOf(file: string, text: string, offset: number): Place {
  const lines = text.slice(0, offset).split("\n");
  return { file, line: lines.length, column: lines.at(-1)!.length + 1 };
}

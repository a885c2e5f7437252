// Reads an agent's config.
import { decodeForEditing, type FileText } from "../base/editable_text.ts";
import { readBounded } from "../base/file_cache.ts";
import { unlessMissing } from "../base/files.ts";
import { isObject, type JsonObject } from "../base/json.ts";
import { LIMITS } from "../base/limits.ts";
import { privacyHint } from "../install/privacy.ts";
import { messageOf, placeAt, ProblemError } from "../base/problem.ts";
import type { Agent } from "./agent.ts";
import { ConfigSyntaxError, type Format } from "../formats/format.ts";
import { loadFormat } from "../formats/load.ts";

const LEFT_ALONE = "The file was left as it is.";

/** One agent's config file. A `LocatedAgent` is one. */
export interface ConfigFile {
  agent: Agent;
  config: string;
  /** Set for an edit that writes a secret into it. */
  getsSecret?: boolean;
}

/** Reading needs no more than this. */
type Readable = { agent: Pick<Agent, "format">; config: string };

export interface Config extends FileText {
  value: JsonObject;
}

/** A file that is missing or empty reads as an empty object. Any fault is thrown as a `ProblemError`. */
export async function readConfig({ agent, config: file }: Readable): Promise<Config> {
  const format = await loadFormat(agent.format);
  const bytes = readConfigBytes({ agent, config: file });
  const { mark, text } = decodeForEditing(bytes, file);
  return { bytes, mark, text, value: parseConfig(format, text, file) };
}

export function readConfigBytes({ agent, config: file }: Readable): Uint8Array | undefined {
  try {
    return unlessMissing(() => readBounded(file, undefined, LIMITS.agentConfigBytes[agent.format]));
  } catch (error) {
    const message = `Cannot read this config: ${messageOf(error)}.`;
    const hint = privacyHint(error) ?? "Make it a file that you can read.";
    throw new ProblemError({ file, message, hint: `${hint} ${LEFT_ALONE}` });
  }
}

function parseConfig(format: Format, text: string, file: string): JsonObject {
  try {
    const value = format.parse(text);
    if (value === undefined || isObject(value)) return value ?? {};
    throw new ConfigSyntaxError("a config is a set of keys and values", text.search(/\S/));
  } catch (error) {
    if (!(error instanceof ConfigSyntaxError || error instanceof RangeError)) throw error;
    const [cause, offset] = error instanceof ConfigSyntaxError
      ? [error.message, error.offset]
      : ["it nests too deeply", 0];
    throw new ProblemError({
      ...placeAt(file, text, offset),
      message: `This is not valid ${format.title}: ${cause}.`,
      hint: `Fix it and try again. ${LEFT_ALONE}`,
    });
  }
}

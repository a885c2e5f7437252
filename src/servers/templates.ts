import { homedir } from "node:os";
import { dirname, sep } from "node:path";
import type { ConfigFile } from "../agents/config.ts";
import type { Template, TemplatePart } from "../agents/variables.ts";
import { expandPath } from "../home/home.ts";

/** An entry cannot be shared. The message ends a sentence that begins with its name, and quotes nothing from it. */
export class Obstacle extends Error {}

/** `${userHome}`, and the like. */
const EDITOR_NAME = /\$\{(?<editor>userHome|workspaceFolder|pathSeparator|\/)\}/g;

/** Splits text at the references that its agent would fill in. `extra` patterns capture a `file` or a `foreign` kind. */
export function parseTemplate(text: string, { agent, config }: ConfigFile, extra: RegExp[] = []): Template {
  const { patterns, builtIn } = agent.variables;
  const matches = [...builtIn ? [EDITOR_NAME] : [], ...patterns, ...extra]
    .flatMap((pattern) => [...text.matchAll(pattern)]).sort((a, b) => a.index - b.index);
  const parts: TemplatePart[] = [];
  let end = 0;
  for (const match of matches) {
    if (match.index < end) continue;
    parts.push(text.slice(end, match.index), partOf(match.groups!, dirname(config)));
    end = match.index + match[0].length;
  }
  return joinLiterals([...parts, text.slice(end)]);
}

function partOf({ editor, file, foreign, name, fallback }: Record<string, string>, folder: string): TemplatePart {
  if (foreign) throw new Obstacle(`uses \${${foreign}}, which only its own agent can fill in`);
  if (file) return { file: expandPath(file, folder) };
  if (editor === "workspaceFolder") return { workspace: true };
  if (editor) return editor === "userHome" ? homedir() : sep;
  return { variable: name, fallback };
}

/** So that equal text has one form, whichever agent it came from. */
function joinLiterals(parts: TemplatePart[]): Template {
  const joined: Template = [];
  for (const part of parts.filter((part) => part !== "")) {
    const last = joined.at(-1);
    if (typeof part === "string" && typeof last === "string") joined[joined.length - 1] = last + part;
    else joined.push(part);
  }
  return joined;
}

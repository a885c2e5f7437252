// Messages quote arguments: whole, cut short, escaped, or a piece at a time. The call log must hold none of them.
import { parseJson } from "../base/json.ts";

const HIDDEN = "[argument]";
/** This many characters in a row that a value has too are taken for a quotation of it. */
const RUN = 12;
/** A shorter value counts only as a word of its own. */
const SHORTEST_ANYWHERE = 4;

/** Takes the strings and numbers of `args` out of a short text. */
export function hideArguments(text: string, args: unknown): string {
  const folded = fold(text);
  const isHidden = new Uint8Array(text.length);
  const hide = (piece: string): void => {
    for (let at = folded.indexOf(piece); at >= 0; at = folded.indexOf(piece, at + 1)) {
      const neighbours = (folded[at - 1] ?? "") + (folded[at + piece.length] ?? "");
      if (piece.length >= SHORTEST_ANYWHERE || !/[a-z\d]/.test(neighbours)) isHidden.fill(1, at, at + piece.length);
    }
  };

  const runs = new Set(runsOf(folded));
  const spellings = [...new Set(valuesOf(args).flatMap(spellingsOf).map(fold))];
  for (const spelling of spellings) {
    if (spelling.length < RUN) hide(spelling);
    else for (const run of runsOf(spelling)) if (runs.delete(run)) hide(run);
  }
  const all = spellings.join("\n");
  for (const [, , quoted] of folded.matchAll(/(?<![a-z])(["'`])(.{4,11}?)\1/g)) if (all.includes(quoted)) hide(quoted);

  return text.split("").map((unit, at) => !isHidden[at] ? unit : isHidden[at - 1] ? "" : HIDDEN).join("")
    .toWellFormed();
}

/** In lower case, with every character where it was. */
function fold(text: string): string {
  return text.replaceAll("İ", "i").toLowerCase();
}

function* runsOf(text: string): Generator<string> {
  for (let at = 0; at + RUN <= text.length; at++) yield text.slice(at, at + RUN);
}

/** Without recursion, since arguments that were refused for their depth come here too. */
function valuesOf(args: unknown): string[] {
  const values: string[] = [];
  const pending = [args];
  while (pending.length > 0) {
    const value = pending.pop();
    if (typeof value === "object") { for (const child of Object.values(value ?? {})) pending.push(child); }
    else if (["string", "number", "bigint"].includes(typeof value)) values.push(String(value).trim());
    // A model may send an object as JSON text.
    if (typeof value === "string" && /^\s*[[{]/.test(value)) pending.push(parseJson(value));
  }
  return values.filter(Boolean);
}

function spellingsOf(value: string): string[] {
  const json = JSON.stringify(value).slice(1, -1);
  // As Python writes JSON.
  const ascii = json.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const inUrl = encodeURIComponent(value.toWellFormed());
  return [...new Set([value, json, ascii, inUrl, inUrl.replaceAll("%20", "+")])];
}

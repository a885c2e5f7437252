import { distance } from "fastest-levenshtein";

const LONGEST_NAME = 128;
const MOST_SUGGESTED = 3;

/** A sentence, with a leading space, that suggests what a mistyped or shortened name may be; empty if nothing is near. */
export function didYouMean(typed: string, candidates: Iterable<string>): string {
  const wanted = wordsOf(typed).join("");
  const part = `_${wordsOf(typed).join("_")}_`;
  const longer: string[] = [];
  let nearest: string | undefined;
  let shortest = (wanted.length <= 4 ? 1 : Math.max(2, Math.floor(wanted.length / 3))) + 1;
  for (const candidate of new Set(candidates)) {
    const words = wordsOf(candidate);
    const edits = slips(wanted, words.join(""));
    if (edits < shortest && edits < wanted.length) [nearest, shortest] = [candidate, edits];
    if (`_${words.join("_")}_`.includes(part)) longer.push(candidate);
  }
  // A server's README and descriptions name its tools without our prefix.
  const isShortened = longer.length > 0 && longer.length <= MOST_SUGGESTED && (nearest === undefined || shortest > 1);
  const meant = isShortened ? longer : nearest === undefined ? [] : [nearest];
  return meant.length === 0 ? "" : ` Did you mean ${meant.map((name) => `"${name}"`).join(" or ")}?`;
}

function wordsOf(name: string): string[] {
  return name.slice(0, LONGEST_NAME).toLowerCase().split(/[-_]/);
}

/** Two letters that changed places are two edits, but one slip of the fingers. */
function slips(a: string, b: string): number {
  const edits = distance(a, b);
  return edits === 2 && [...a].sort().join() === [...b].sort().join() ? 1 : edits;
}

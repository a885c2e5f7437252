import { distance } from "fastest-levenshtein";

const LONGEST_NAME = 128;

/** A sentence, with a leading space, that suggests the candidate nearest to a mistyped name; empty if none is near. */
export function didYouMean(typed: string, candidates: Iterable<string>): string {
  const plain = (name: string): string => name.slice(0, LONGEST_NAME).toLowerCase().replace(/[-_]/g, "");
  const wanted = plain(typed);
  let nearest: string | undefined;
  let shortest = (wanted.length <= 4 ? 1 : Math.max(2, Math.floor(wanted.length / 3))) + 1;
  for (const candidate of candidates) {
    const edits = slips(wanted, plain(candidate));
    if (edits < shortest && edits < wanted.length) [nearest, shortest] = [candidate, edits];
  }
  return nearest === undefined ? "" : ` Did you mean "${nearest}"?`;
}

/** Two letters that changed places are two edits, but one slip of the fingers. */
function slips(a: string, b: string): number {
  const edits = distance(a, b);
  return edits === 2 && [...a].sort().join() === [...b].sort().join() ? 1 : edits;
}

// Turns text, in any script, into the terms that a query and a tool are compared by.
import { stem } from "porter2";
import { snakeCase } from "../base/text.ts";

/** English function words. The usual lists also drop "get", "make", "all" and "back", which tell tools apart. */
const STOP_WORDS = new Set(
  `a an the this that these those some any such i me my mine we us our you your he him his she her it its they them
  their am is are was were be been being do does did have has had can could may might must shall should will would
  and or but nor if so than then as because while of in on at to for from by with about into onto via per
  what which who whom whose when where why how there here also just very please not s t d m ll re ve`.split(/\s+/),
);

const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}`;
const WORD_CHARACTER = String.raw`[\p{L}\p{M}\p{N}]`;
const RUNS = new RegExp(`([${WORD_CHARACTER}&&[${UNSPACED}]]+)|[${WORD_CHARACTER}--[${UNSPACED}]]+`, "gv");
const ACCENTS = /(?<=[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}])\p{M}+/gu;
/** Korean joins particles to its words, and a dictionary may cut Chinese differently in a query and a description. */
const PAIRED = /[\p{sc=Han}\p{sc=Hangul}]{2,}/gu;
/** Alphabets for which there is no stemmer here. A word's first letters stand in for its stem. */
const INFLECTED = /^[\p{sc=Cyrillic}\p{sc=Greek}]/u;
const STEM_LETTERS = 5;
const MOST_KNOWN = 10_000;

let segmenter: Intl.Segmenter | undefined;

/** Descriptions use the same few thousand words, and stemming is most of the cost of an index. */
const known = new Map<string, string[]>();

export function termsOf(text: string): string[] {
  if (known.size > MOST_KNOWN) known.clear();
  const terms: string[] = [];
  for (const [run, unspaced] of text.normalize("NFKC").matchAll(RUNS)) {
    if (!known.has(run)) {
      known.set(run, [...new Set([...unspaced ? segmentsOf(run) : spacedTerms(run), ...pairsIn(run)])]);
    }
    terms.push(...known.get(run)!);
  }
  return terms;
}

function englishTerms(word: string): string[] {
  return STOP_WORDS.has(word) ? [] : [stem(word)];
}

/** "GitHub" is found by "github", and "getUser" by "user". */
function spacedTerms(run: string): string[] {
  const words = [run.toLowerCase(), ...snakeCase(run).split("_")];
  return words.map((word) => word.normalize("NFD").replace(ACCENTS, "").normalize())
    .flatMap((word) => INFLECTED.test(word) ? word.slice(0, STEM_LETTERS) : englishTerms(word));
}

/** One hiragana alone is a particle or an ending. */
function segmentsOf(run: string): string[] {
  segmenter ??= new Intl.Segmenter("und", { granularity: "word" });
  return Array.from(segmenter.segment(run), ({ segment }) => segment).filter((word) => !/^\p{sc=Hira}$/u.test(word));
}

function pairsIn(run: string): string[] {
  return (run.match(PAIRED) ?? []).flatMap((text) => {
    const characters = [...text];
    return characters.slice(1).map((character, index) => characters[index] + character);
  });
}

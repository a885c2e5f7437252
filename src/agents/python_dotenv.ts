// Reads a `.env` as python-dotenv does. It differs from the JavaScript library in comments, escapes and references.
import type { Environment } from "../home/dotenv.ts";

const SPACE = String.raw`[^\S\n]*`;
/** An assignment, or else one line, which is skipped. */
const STATEMENT = new RegExp(
  String.raw`${SPACE}(?:export[^\S\n]+)?(?:'(?<quotedName>[^']+)'|(?<name>[^=#\s'][^=#\s]*))${SPACE}=${SPACE}` +
    String.raw`(?:(?<quote>["'])(?<quoted>(?:\\\k<quote>|(?!\k<quote>)[^])*)\k<quote>${SPACE}(?:#[^\n]*)?` +
    String.raw`|(?<bare>[^"'\s][^\n]*|))\n|[^\n]*\n`,
  "g",
);
const CONTROLS: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

/** `${NAME}` is filled in from the lines above it, else from `environment`, inside either kind of quotes too. */
export function parsePythonDotenv(text: string, environment: Environment): Environment {
  const variables = new Map<string, string>();
  for (const { groups } of `${text.replace(/\r\n?/g, "\n")}\n`.matchAll(STATEMENT)) {
    const { quotedName, name = quotedName, quote, quoted, bare } = groups!;
    if (name === undefined) continue;
    const escapes = quote === "'" ? /\\([\\'])/g : /\\([\\'"abfnrtv])/g;
    const value = quoted?.replace(escapes, (_, letter) => CONTROLS[letter] ?? letter) ??
      bare.replace(/\s#.*/, "").trimEnd();
    const fillIn = (_: string, other: string, fallback = ""): string =>
      variables.get(other) ?? environment[other] ?? fallback;
    variables.set(name, value.replace(/\$\{([^}:]*)(?::-([^}]*))?\}/g, fillIn));
  }
  return Object.fromEntries(variables);
}

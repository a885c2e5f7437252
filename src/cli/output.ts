// Tools' names, descriptions and messages are other people's text, so nothing reaches the terminal unescaped.
import { formatProblem, type Problem } from "../base/problem.ts";
import { printable } from "../base/text.ts";

export function print(text: string): void {
  console.log("%s", printable(text));
}

export function printError(text: string): void {
  console.error("%s", printable(text));
}

export function printJson(value: unknown): void {
  // The escapes that `print` writes are JSON's own.
  print(JSON.stringify(value, null, 2));
}

/** For data that another program may be reading, which gets it exactly. */
export function printData(text: string): void {
  console.log("%s", Deno.stdout.isTerminal() ? printable(text) : text);
}

export function printProblems(problems: Problem[], write: (text: string) => void = print): void {
  for (const problem of problems) write(formatProblem(problem));
}

export function formatTable(rows: string[][]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows.map((row) => row.map((text, column) => text.padEnd(widths[column])).join("  ").trimEnd()).join("\n");
}

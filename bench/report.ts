import type { Samples } from "./measure.ts";

function round(value: number): string {
  return Number(value.toPrecision(3)).toLocaleString("en", { maximumSignificantDigits: 3 });
}

function row(label: string, ...cells: string[]): void {
  console.log(`  ${label.padEnd(50)}${cells.map((cell) => cell.padStart(16)).join("")}`);
}

export function heading(title: string): void {
  console.log(`\n${title}`);
}

export function showSamples(series: Record<string, Samples>, unit = "ms"): void {
  for (const [label, { p50, p99, count }] of Object.entries(series)) {
    row(label, `p50 ${round(p50)} ${unit}`, `p99 ${round(p99)}`, `n = ${count}`);
  }
}

export function showValue(label: string, value: number, unit: string): void {
  row(label, `${round(value)} ${unit}`);
}

export function showTarget(label: string, value: number, bound: "at most" | "at least", target: number): void {
  const holds = bound === "at most" ? value <= target : value >= target;
  row(`=> ${label}`, round(value), `${bound} ${round(target)}`, holds ? "holds" : "MISSED");
}

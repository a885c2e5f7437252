// A browser that a server starts usually leads a process group of its own, so ending the server's group misses it.
import { attempt, decodeText } from "../base/files.ts";

type Parentage = [pid: number, parent: number];

function readProc(): Parentage[] {
  return [...Deno.readDirSync("/proc")].filter(({ name }) => /^\d+$/.test(name)).map(({ name }) => {
    // The program's name comes first, in brackets, and may hold anything.
    const stat = attempt(() => Deno.readTextFileSync(`/proc/${name}/stat`)) ?? "";
    return [Number(name), Number(stat.slice(stat.lastIndexOf(")")).split(" ")[2])];
  });
}

function runPs(): Parentage[] {
  const { stdout } = new Deno.Command("/bin/ps", { args: ["-A", "-o", "pid=", "-o", "ppid="] }).outputSync();
  return decodeText(stdout).trim().split("\n").map((line) => line.trim().split(/\s+/).map(Number) as Parentage);
}

/** Empty on Windows, where the job that holds a process holds these too. */
export function descendantsOf(root: number): number[] {
  if (Deno.build.os === "windows") return [];
  const children = Map.groupBy(attempt(Deno.build.os === "linux" ? readProc : runPs) ?? [], ([, parent]) => parent);
  const family = new Set([root]);
  for (const member of family) for (const [pid] of children.get(member) ?? []) family.add(pid);
  return [...family].slice(1);
}

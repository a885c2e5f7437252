import { formatBytes, LIMITS } from "../base/limits.ts";
import type { Problem } from "../base/problem.ts";
import { plural } from "../base/text.ts";
import { listedBytes } from "../catalog/size.ts";
import type { Tool } from "../catalog/types.ts";

/** Picks out the tools for which the list has no room. Those that come first get it first. */
export function findSurplus(tools: Tool[]): { surplus: Set<Tool>; problems: Problem[] } {
  const surplus = new Set<Tool>();
  let [count, bytes] = [0, 0];
  for (const tool of tools) {
    if (count === LIMITS.tools || bytes + listedBytes(tool) > LIMITS.listBytes) surplus.add(tool);
    else [count, bytes] = [count + 1, bytes + listedBytes(tool)];
  }
  const limit = count === LIMITS.tools ? `${LIMITS.tools} tools` : formatBytes(LIMITS.listBytes);
  const problems = Array.from(Map.groupBy(surplus, ({ source }) => source), ([file, left]): Problem => ({
    file,
    message: `The list is at its limit of ${limit}, with no room for ${plural(left.length, "tool")} from here.`,
    hint: "Remove or disable tools that you do not use.",
  }));
  return { surplus, problems };
}

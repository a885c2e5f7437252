import { homedir } from "node:os";
import { join } from "node:path";
import type { Home } from "./home.ts";

/** What a command needs in order to use this home with no help from its environment. */
export function homeFlags({ root }: Home): string[] {
  return root === join(homedir(), ".mcp") ? [] : ["--home", root];
}

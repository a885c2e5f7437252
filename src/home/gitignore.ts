// Lets the home be kept in git: what is secret, or one machine's, stays out.
import { join } from "node:path";
import { attempt } from "../base/files.ts";

/** In the home. The backups are of agents' configs, with their keys. */
export const SECRET_PATHS = [".env", "tokens", "http_token", "backups"];

const TEXT = `# Written by mcp-discovery if it is missing, and yours to edit.

# Secrets
${SECRET_PATHS.map((path) => path === ".env" ? path : `/${path}`).join("\n")}
.env.*
*.env

# This machine's
/state.json
/trust.json
/approved/
/cache/
/logs/
/program/
/run/
/*.displaced-*
.*.tmp
.mcp-staging/
.venv/
__pycache__/
node_modules/
`;

export function writeGitignore(root: string): void {
  attempt(() => Deno.writeTextFileSync(join(root, ".gitignore"), TEXT, { createNew: true }));
}

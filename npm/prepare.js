// Runs in a clone, before npm packs it.
import { cpSync, rmSync } from "node:fs";
import process from "node:process";

const { npm_config_global: isGlobal, npm_config_install_links: copiesLinks } = process.env;

// Asked for a global install from git, npm links to its own temporary clone, deletes the clone and reports success.
if (isGlobal === "true" && copiesLinks !== "true" && /[/\\]git-clone\w+$/.test(process.cwd())) {
  console.error("error: npm would leave a broken link. Use: npm install -g --install-links --allow-git=root URL");
  process.exit(1);
}

// npm packs a bundled dependency only from node_modules. See deno/deno for why there is one.
rmSync("node_modules/deno", { recursive: true, force: true });
cpSync("npm/deno", "node_modules/deno", { recursive: true });

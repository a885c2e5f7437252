// Asked for a global install from git, npm links to its own temporary clone, deletes the clone and reports success.
import process from "node:process";

const { npm_config_global: isGlobal, npm_config_install_links: copiesLinks } = process.env;

if (isGlobal === "true" && copiesLinks !== "true" && /[/\\]git-clone\w+$/.test(process.cwd())) {
  console.error("error: npm would leave a broken link. Install from git with: npm install -g --install-links URL");
  process.exit(1);
}

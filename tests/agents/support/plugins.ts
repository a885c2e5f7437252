import { join } from "node:path";
import { skillText } from "../../support/sharing.ts";
import { realServer } from "./real_servers.ts";

export const FOR_CLAUDE = { manifest: ".claude-plugin/plugin.json", root: "CLAUDE_PLUGIN_ROOT" };

/** A plugin with one skill and one server, which starts only if its root variable is filled in. */
export function savePlugin(sandbox, folder, name, { manifest, root, version = "1.0.0" }) {
  const { command, args: [everything] } = realServer("server-everything");
  const mcpServers = { [name]: { command, args: [`\${${root}}/server.mjs`], env: { VERSION: version } } };
  sandbox.save(join(folder, manifest), JSON.stringify({ name, version, mcpServers }));
  sandbox.save(join(folder, "server.mjs"), `import ${JSON.stringify(everything)};`);
  sandbox.save(join(folder, "skills", `${name}-skill`, "SKILL.md"), skillText(`${name}-skill`));
}

/** The folder of a marketplace "m", whose plugins are to be saved in it under these names. */
export function saveMarketplace(sandbox, names) {
  const market = join(sandbox.root, "market");
  const plugins = names.map((name) => ({ name, source: `./${name}` }));
  const catalog = JSON.stringify({ name: "m", owner: { name: "me" }, plugins });
  sandbox.save(join(market, ".claude-plugin/marketplace.json"), catalog);
  return market;
}

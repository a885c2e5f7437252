// Keeps each start from loading what it never uses. The plugins know the layout of other code, so each fails the build
// when that changes.
import { dirname } from "node:path";
import { parse } from "acorn";
import type { Plugin, PluginBuild } from "esbuild";

/** Gives the function that a plugin calls when it has done its work. A build in which it never does fails. */
function mustMatch(build: PluginBuild, what: string): () => void {
  let hasMatched = false;
  const text = `Found no ${what}. Fit scripts/lean_startup.ts to the change.`;
  build.onEnd(() => ({ errors: hasMatched ? [] : [{ text }] }));
  return () => hasMatched = true;
}

/** The MCP server's build for Node brings node:process and ajv. We use neither its transport nor its validator. */
const serverWithoutNode: Plugin = {
  name: "server-without-node",
  setup(build): void {
    const matched = mustMatch(build, "import of the server's shims");
    build.onResolve({ filter: /^@modelcontextprotocol\/server\/_shims$/ }, ({ resolveDir, kind }) => {
      matched();
      return build.resolve("./shimsBrowser.mjs", { resolveDir, kind });
    });
  },
};

/** zod otherwise generates code for each schema at its first use, which no later message pays back. */
const JITLESS = `import { config as configureZod } from "zod/v4"; configureZod({ jitless: true });\n`;

/**
 * The MCP SDK's core builds 180 zod schemas as it loads, of which its server uses a few. The server gets a copy of the
 * core that it does not share with the client, and from which esbuild may drop the rest.
 */
const onlyUsedSchemas: Plugin = {
  name: "only-used-schemas",
  setup(build): void {
    const namespace = "server-core";
    const matched = mustMatch(build, "schemas that the core builds as it loads");
    build.onResolve({ filter: /^@modelcontextprotocol\/core|^\./ }, async (request) => {
      const { path, importer, resolveDir, kind } = request;
      const isForServer = path.startsWith(".")
        ? request.namespace === namespace
        : /@modelcontextprotocol[\\/]server[\\/]/.test(importer);
      return isForServer ? { path: (await build.resolve(path, { resolveDir, kind })).path, namespace } : undefined;
    });
    build.onLoad({ filter: /./, namespace }, ({ path }) => {
      const code = Deno.readTextFileSync(path);
      const marked = markConstantsPure(code);
      if (marked !== code) matched();
      return { contents: JITLESS + marked, resolveDir: dirname(path) };
    });
  },
};

function markConstantsPure(code: string): string {
  const values = parse(code, { ecmaVersion: "latest", sourceType: "module" }).body
    .flatMap((statement) => statement.type === "VariableDeclaration" ? statement.declarations : [])
    .flatMap(({ init }) => init?.type === "CallExpression" ? [init] : []);
  return values.reduceRight(
    (text, { start, end }) =>
      `${text.slice(0, start)}/* @__PURE__ */ (() => ${text.slice(start, end)})()${text.slice(end)}`,
    code,
  );
}

/** The program loads the relay from a bundle of its own. */
const relayApart: Plugin = {
  name: "relay-apart",
  setup(build): void {
    const matched = mustMatch(build, "import of the relay");
    build.onResolve({ filter: /\/hub\/relay\.ts$/ }, () => (matched(), { path: "./chunks/relay.js", external: true }));
  },
};

/** The first of Node's modules takes Deno half as long to load as its own start. Windows has no relay. */
const relayWithoutNode: Plugin = {
  name: "relay-without-node",
  setup(build): void {
    const namespace = "node-os";
    build.onResolve({ filter: /^node:/ }, ({ path, resolveDir, kind }) => {
      if (path === "node:path") return build.resolve("path-browserify", { resolveDir, kind });
      return path === "node:os"
        ? { path, namespace }
        : { errors: [{ text: `${path} would slow every session's start.` }] };
    });
    build.onLoad({ filter: /./, namespace }, () => ({
      contents: `export const homedir = () => Deno.env.get("HOME") || process.getBuiltinModule("node:os").homedir();`,
    }));
  },
};

/** Each of the first two takes about a tenth off the start of the hub. */
export const LEAN_PROGRAM: Plugin[] = [serverWithoutNode, onlyUsedSchemas, relayApart];
export const LEAN_RELAY: Plugin[] = [relayWithoutNode];

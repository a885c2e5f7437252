// Keeps libraries from loading, at every start, what the program never uses. Together these take a third off the time
// from launching `serve` to its list.
import { dirname } from "node:path";
import { parse } from "acorn";
import type { Plugin } from "esbuild";

/** commander imports these for features that we do not use, such as subcommands in other executables. */
const builtinsOnFirstUse: Plugin = {
  name: "builtins-on-first-use",
  setup(build): void {
    const namespace = "on-first-use";
    build.onResolve(
      { filter: /^node:(fs|child_process|process)$/ },
      ({ path, importer }) => /[\\/]commander[\\/]/.test(importer) ? { path, namespace } : undefined,
    );
    build.onLoad({ filter: /./, namespace }, ({ path }) => ({
      contents: `const load = () => globalThis.process.getBuiltinModule("${path}");
        export default new Proxy({}, {
          get: (_, key) => load()[key],
          set: (_, key, value) => Reflect.set(load(), key, value),
        });`,
    }));
  },
};

/** The MCP server's build for Node brings node:process and ajv. We use neither its transport nor its validator. */
const serverWithoutNode: Plugin = {
  name: "server-without-node",
  setup(build): void {
    build.onResolve(
      { filter: /^@modelcontextprotocol\/server\/_shims$/ },
      ({ resolveDir, kind }) => build.resolve("./shimsBrowser.mjs", { resolveDir, kind }),
    );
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
    build.onResolve({ filter: /^@modelcontextprotocol\/core|^\./ }, async (request) => {
      const { path, importer, resolveDir, kind } = request;
      const isForServer = path.startsWith(".")
        ? request.namespace === namespace
        : /@modelcontextprotocol[\\/]server[\\/]/.test(importer);
      return isForServer ? { path: (await build.resolve(path, { resolveDir, kind })).path, namespace } : undefined;
    });
    build.onLoad({ filter: /./, namespace }, ({ path }) => ({
      contents: JITLESS + markConstantsPure(Deno.readTextFileSync(path)),
      resolveDir: dirname(path),
    }));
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

export const LEAN_STARTUP: Plugin[] = [builtinsOnFirstUse, serverWithoutNode, onlyUsedSchemas];

// Keeps libraries from loading, at every start, what the program never uses. Each saving is measured in
// docs/performance.md.
import type { Plugin } from "esbuild";

/** commander imports these for features that we do not use, such as subcommands in other executables. */
const COSTLY_BUILTINS = /^node:(fs|child_process|process)$/;

export const leanStartup: Plugin = {
  name: "lean-startup",
  setup(build): void {
    build.onResolve(
      { filter: COSTLY_BUILTINS },
      ({ path, importer }) => /[\\/]commander[\\/]/.test(importer) ? { path, namespace: "on-first-use" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "on-first-use" }, ({ path }) => ({
      contents: `const load = () => globalThis.process.getBuiltinModule("${path}");
        export default new Proxy({}, { get: (_, key) => load()[key], set: (_, key, value) => Reflect.set(load(), key, value) });`,
    }));

    // The MCP server's build for Node brings node:process and ajv. We use neither its transport nor its validator.
    build.onResolve(
      { filter: /^@modelcontextprotocol\/server\/_shims$/ },
      ({ resolveDir, kind }) => build.resolve("./shimsBrowser.mjs", { resolveDir, kind }),
    );
  },
};

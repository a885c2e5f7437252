// A compiled binary's module loader checks no permission, so there `import` would read any file. This stands in for
// that check. It is JavaScript beside the tool's own, so code that sets out to get round it can.
import { registerHooks } from "node:module";
import { fileURLToPath } from "node:url";

export function guardImports(): void {
  const query = Deno.permissions.querySync.bind(Deno.permissions);
  registerHooks({
    resolve(specifier, context, next) {
      const resolved = next(specifier, context);
      const path = resolved.url?.startsWith("file:") ? fileURLToPath(resolved.url) : undefined;
      if (path !== undefined && query({ name: "read", path }).state !== "granted") {
        throw new Deno.errors.NotCapable(`Requires read access to "${path}"`);
      }
      return resolved;
    },
  });
}

import assert from "node:assert/strict";
import { join } from "node:path";

const GUARD = new URL("../../src/runtimes/deno/confinement/import_guard.ts", import.meta.url);

// Deno does not check an import that is written out in an entry, just as a compiled binary checks none.
Deno.test("the import guard stops what the loader lets through", () => {
  const folder = Deno.realPathSync(Deno.makeTempDirSync());
  const granted = join(folder, "granted.txt");
  const run = (first) => {
    const attempt = (name) =>
      `console.log(await import("./${name}.txt", { with: { type: "text" } }).then((m) => m.default, (e) => e.message));`;
    const script = `import { guardImports } from "${GUARD}"; ${first} ${attempt("granted")} ${attempt("secret")}`;
    Deno.writeTextFileSync(join(folder, "main.js"), script);
    const args = ["run", "--no-config", `--allow-read=${granted}`, join(folder, "main.js")];
    const env = { HOME: folder, DENO_DIR: join(folder, "cache") };
    const { stdout } = new Deno.Command(Deno.execPath(), { args, env, clearEnv: true }).outputSync();
    return new TextDecoder().decode(stdout);
  };
  try {
    for (const name of ["granted", "secret"]) Deno.writeTextFileSync(join(folder, `${name}.txt`), name);
    assert.equal(run(""), "granted\nsecret\n");
    assert.match(run("guardImports();"), /^granted\n.*Requires read access to ".*secret\.txt"/);
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
});

// The editors check their work with the parsers that they edit with. These are a second opinion, and Hermes's own.
import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { withoutValue, withValue } from "../../src/agents/edits.ts";
import { loadFormat } from "../../src/agents/formats/load.ts";
import { CONFIG_TEXTS, entry, ENTRY_PATH } from "../support/config_texts.ts";
import { REPO } from "../support/program.ts";

const CHECK = `
import json, sys, tomllib, yaml
load = {"toml": tomllib.loads, "yaml": yaml.safe_load}[sys.argv[1]]
root, name = sys.argv[2:]
def meaning(text):
    value = load(text) or {}
    return {**value, root: value.get(root) or {}}
cases = json.load(sys.stdin.buffer)
for original, entry, added, removed in cases:
    before = meaning(original)
    assert meaning(added) == {**before, root: {**before[root], name: entry}}, added
    assert meaning(removed) == before, removed
print(len(cases))
`;

for (const name of ["toml", "yaml"]) {
  Deno.test(`Python reads an edited ${name} config as we do`, async () => {
    const format = await loadFormat(name);
    const cases = (await fc.sample(fc.tuple(CONFIG_TEXTS[name], entry), { numRuns: 500 })).map(([text, value]) => {
      const added = withValue(format, text, ENTRY_PATH, value);
      return [text, value, added, withoutValue(format, added, ENTRY_PATH)];
    });
    const python = new Deno.Command(join(REPO, ".tools", "agents", "hermes", "venv", "bin", "python"), {
      args: ["-c", CHECK, name, ...ENTRY_PATH],
      stdin: "piped",
      stdout: "piped",
    }).spawn();
    await new Blob([JSON.stringify(cases)]).stream().pipeTo(python.stdin);
    assert.equal(new TextDecoder().decode((await python.output()).stdout), "500\n");
  });
}

import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Compile } from "typebox/schema";
import { sandboxTest } from "../support/sandbox.ts";
import { check, report, rounds, sample } from "../support/stress.ts";
import { publishedIn } from "./support/observe.ts";
import { admits, inPython, inTypeScript, TYPE, valuesOf } from "./support/types.ts";

// The second parameter keeps a lone object from being flattened.
const CONVERTERS = {
  TypeScript: {
    file: "tool_echo.ts",
    write: inTypeScript,
    preamble: "",
    echo: (id, type) =>
      `/** @mcpTool */\nexport function ${id}(value: ${type}, unused = 0): [${type}] { return [value]; }`,
    mayOmit: () => false,
  },
  Python: {
    file: "tool_echo.py",
    write: inPython,
    preamble: "from enum import Enum\nfrom typing import *\nfrom mcp_sdk import mcp_tool",
    echo: (id, type) => `@mcp_tool\ndef ${id}(value: ${type}, unused: int = 0) -> List[${type}]: return [value]`,
    mayOmit: (type) => admits(type, null),
  },
};

/** The values that differ from this one in a single place. */
function* nearMisses(value) {
  yield* [null, "b", 1, 0.5, true, [], {}];
  if (typeof value !== "object" || value === null) return;
  if (Array.isArray(value)) yield* [value.slice(1), [...value, value[0] ?? 1]];
  for (const [key, part] of Object.entries(value)) {
    if (!Array.isArray(value)) yield Object.fromEntries(Object.entries(value).filter(([other]) => other !== key));
    for (const miss of nearMisses(part)) yield Array.isArray(value) ? value.with(key, miss) : { ...value, [key]: miss };
  }
}

for (const [language, { file, write, preamble, echo, mayOmit }] of Object.entries(CONVERTERS)) {
  sandboxTest(
    `${language}: a schema admits just what its type does, and values come through unchanged`,
    async (box) => {
      const client = await box.connect();
      const counts = { types: 0, values: 0 };
      const property = fc.property(fc.array(TYPE, { minLength: 1, maxLength: 20, size: "max" }), async (types) => {
        const lines = [preamble];
        let names = 0;
        const declare = (define) => ((name) => (lines.push(define(name)), name))(`T${++names}`);
        for (const [i, type] of types.entries()) lines.push(echo(`echo${i}`, write(type, declare)));
        const source = `${lines.join("\n")}\n`;
        box.save(file, source);

        for (const [i, type] of types.entries()) {
          for (const value of JSON.parse(JSON.stringify(await sample(valuesOf(type), 3)))) {
            const context = (value) => `echo${i} and ${JSON.stringify(value)} in\n${source}`;
            const echoed = await client.text(`echo${i}`, { value }).catch((error) =>
              assert.fail(`${error}\n${context(value)}`)
            );
            assert.deepEqual(JSON.parse(echoed), [value], `${echoed} from ${context(value)}`);
            const schema = Compile(
              JSON.parse(publishedIn(box.home).tools.find(({ id }) => id === `echo${i}`).inputSchema),
            );
            for (const miss of nearMisses(value)) {
              if (schema.Check({ value: miss }) !== admits(type, miss, mayOmit)) assert.fail(context(miss));
              counts.values++;
            }
          }
          counts.types++;
        }
      });
      await check(property, rounds(2, 100));
      report(counts);
    },
  );
}

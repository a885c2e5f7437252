import assert from "node:assert/strict";
import { haveLibraries } from "../support/libraries.ts";
import { sandboxTest } from "../support/sandbox.ts";

const ZOD = `z.object({
  most: z.number().int().default(10).describe("How many."),
  word: z.string().regex(/^[a-z]+$/i).refine((word) => word !== "no", "not that").transform((word) => word.length),
  at: z.date().optional(),
})`;

/** The same arguments in each library. */
const SCHEMAS = {
  zod: [`import { z } from "zod";`, ZOD, "z.infer<typeof Input>"],
  zod3: [`import { z } from "zod/v3";`, ZOD, "z.output<typeof Input>"],
  mini: [
    `import * as z from "zod/mini";`,
    `z.object({
      most: z._default(z.int(), 10).register(z.globalRegistry, { description: "How many." }),
      word: z.pipe(z.string().check(z.refine((word) => word !== "no", "not that")), z.transform((word) => word.length)),
      at: z.optional(z.date()),
    })`,
    "z.infer<typeof Input>",
  ],
  valibot: [
    `import * as v from "valibot";`,
    `v.object({
      most: v.optional(v.pipe(v.number(), v.integer(), v.description("How many.")), 10),
      word: v.pipe(v.string(), v.regex(/^[a-z]+$/i), v.check((word) => word !== "no", "not that"), v.transform((word) => word.length)),
      at: v.optional(v.date()),
    })`,
    "v.InferOutput<typeof Input>",
  ],
  arktype: [
    `import { type } from "arktype";`,
    `type({
      most: type("number.integer").describe("How many.").default(10),
      word: type("string").narrow((word, c) => word !== "no" || c.mustBe("not that")).pipe((word) => word.length),
      "at?": "Date",
    })`,
    "typeof Input.infer",
  ],
};

const ECHO = "({ most, word, at }) => [most, word, at?.getTime() ?? null]";

sandboxTest("schemas of zod, Valibot and ArkType", async (box, t) => {
  haveLibraries(box, "zod", "valibot", "arktype");
  for (const [name, [imports, schema, type]] of Object.entries(SCHEMAS)) {
    box.save(
      `tool_${name}.ts`,
      `${imports} import { mcpTool } from "mcp_sdk";
       const Input = ${schema};
       export const ${name}_option = mcpTool({ input: Input }, ${ECHO});
       /** @mcpTool */
       export function ${name}_signature(args: ${type}) { return (${ECHO})(args); }`,
    );
  }
  box.save(
    "schemas.ts",
    `import { z } from "zod";
     const Tree = z.object({ size: z.number().default(1), get children() { return z.array(Tree).default([]); } });
     export type Tree = z.infer<typeof Tree>;
     export const all = { Most: z.number().default(7), Total: z.object({ total: z.number() }) };`,
  );
  box.save(
    "tool_more.ts",
    `import { z } from "zod"; import { mcpTool } from "mcp_sdk";
     import type { all, Tree } from "./schemas.js";
     const sizeOf = ({ size, children }) => children.reduce((sum, child) => sum + sizeOf(child), size);
     /** @mcpTool */
     export function nested(trees: (Tree | null)[], most: z.infer<typeof all.Most>): z.infer<typeof all.Total> {
       return { total: sizeOf(trees[0]) * most };
     }
     /** @mcpTool */
     export function piece(tree: Omit<Tree, "children">) {}
     export const result = mcpTool({
       input: { n: z.number().default(2) },
       output: z.object({ n: z.number().refine((n) => n < 5, "too many"), unit: z.string().default("m") }),
     }, ({ n }) => ({ n, secret: 1 }));`,
  );
  box.save(
    "tool_files.ts",
    `import { z } from "zod";
     export default { description: "Look.", args: { depth: z.number().default(2) },
       async execute({ depth }, { directory, abort }) { return { title: "x", output: [depth, directory, abort.aborted].join() }; } };
     export const touch = { description: "Touch.", args: {}, execute: (_, context) => context.ask({}) };`,
  );
  box.save(
    "tool_confined.ts",
    `/** @permissions none */
     import { z } from "zod/v3";
     export const Input = z.object({ n: z.number().default(3) });
     const Hidden = z.object({});
     /** @mcpTool */
     export function confined({ n }: z.infer<typeof Input>) { return n; }
     /** @mcpTool */
     export function hidden(args: z.infer<typeof Hidden>) {}`,
  );

  const problems = (await box.json("check")).map(({ message }) => message);
  assert.equal(problems.length, 2, problems.join("\n"));
  assert.match(problems[0], /Hidden must be exported/);
  assert.match(problems[1], /Tree .* can only be used whole/);
  const client = await box.connect({ kind: "v1" });
  const tools = Object.fromEntries((await client.list()).map((tool) => [tool.name, tool]));

  for (const id of Object.keys(SCHEMAS).flatMap((name) => [`${name}_option`, `${name}_signature`])) {
    await t.step(id, async () => {
      assert.deepEqual(tools[id].inputSchema, {
        type: "object",
        properties: {
          most: { type: "integer", default: 10, description: "How many." },
          word: { type: "string" },
          at: { type: "string", format: "date-time" },
        },
        required: ["word"],
      });
      assert.equal(await client.text(id, { word: "Abc" }), "[10,3,null]");
      assert.equal(await client.text(id, { word: "a", most: "2", at: "1970-01-01T00:00:01Z" }), "[2,1,1000]");
      assert.match(await client.error(id, { word: "no" }), /^Input validation failed for \w+:\n- word: .*not that/);
    });
  }

  await t.step("a schema within a signature, from a helper", async () => {
    const { structuredContent } = await client.call("nested", { trees: [{ children: [{ size: 2 }] }, null] });
    assert.deepEqual(structuredContent, { total: 21 });
    assert.deepEqual(tools.nested.outputSchema.required, ["total"]);
  });

  await t.step("a result is parsed too", async () => {
    assert.deepEqual((await client.call("result")).structuredContent, { n: 2, unit: "m" });
    assert.match(await client.error("result", { n: 5 }), /The tool ran, but .*\n- n: too many/);
  });

  await t.step("an opencode tool", async () => {
    assert.equal(await client.text("files"), `2,${box.project},false`);
    assert.match(await client.error("files_touch"), /opencode's own permission prompt/);
  });

  await t.step("a confined file", async () => assert.equal(await client.text("confined"), "3"));
});

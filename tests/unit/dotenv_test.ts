import assert from "node:assert/strict";
import { parseDotenv } from "../../src/home/dotenv.ts";

/** The variables, and each problem as its line, with a "w" for a warning. */
function read(content) {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  const { variables, problems } = parseDotenv(bytes, ".env");
  assert.doesNotMatch(JSON.stringify(problems), /south|open\b|hunter2/);
  return [variables, ...problems.map(({ line, severity }) => severity ? `${line}w` : line)];
}

Deno.test("a .env gives its values, however it was typed", () => {
  const cases = [
    ["A= \nB=b", { A: "", B: "b" }],
    ["A=\t\r\n\r\nB = b \r\n", { A: "", B: "b" }],
    [`\ufeff# it's "mine\n  export A="a b" # mine\nB='#1'`, { A: "a b", B: "#1" }],
    ["A=a # comment\nB= # none\nA=last", { A: "last", B: "" }],
    [`A="one\r\nQUJD=\r\n\r\n# three"\r\nB="x\\ny"`, { A: "one\nQUJD=\n\n# three", B: "x\ny" }],
    [`A={"a":"b"}\nB="{"b":1}"\nC=it's\nD=""`, { A: `{"a":"b"}`, B: `{"b":1}`, C: "it's", D: "" }],
    [`A="C:\\repos\\"\nB='C:\\new'\nC=\${A}/$B`, { A: "C:\\repos\\", B: "C:\\new", C: "${A}/$B" }],
  ];
  for (const [text, variables] of cases) assert.deepEqual(read(text), [variables], text);
});

Deno.test("a mistake in a .env is reported with its line, and costs no other variable", () => {
  const cases = [
    [`A="open\nB="b"\nC=c`, { B: "b", C: "c" }, 1],
    [`A='x\ny'\nB='open\nC=c`, { A: "x\ny", C: "c" }, 3],
    [`A="hunter2"x\nB=b`, { B: "b" }, 1],
    [`A=\n"hunter2"\nB: b\nmy key=1`, { A: "" }, 2, 3, 4],
    [`A=${"x".repeat(140_000)}\nB=b`, { B: "b" }, 1],
    ["\nA=north#south\nB=#south", { A: "north", B: "" }, "2w", "3w"],
    [`A="open\nB=b"`, { A: "open\nB=b" }, "1w"],
    [`A="a \\"b\\""\nB=“b”\nC="C:\\new"`, { A: `a \\"b\\"`, B: "“b”", C: "C:\new" }, "1w", "2w", "3w"],
  ];
  for (const [text, ...expected] of cases) assert.deepEqual(read(text), expected, text.slice(0, 40));

  const [variables, ...problems] = read([..."ABCDEFGH"].map((name) => `${name}=${"x".repeat(120_000)}\n`).join(""));
  assert.deepEqual([Object.keys(variables).join(""), problems], ["ABCDEF", [7, 8]]);
});

Deno.test("a .env in another encoding is refused, never garbled", () => {
  const windows1252 = Uint8Array.from("A=a\nB=café", (character) => character.charCodeAt(0));
  assert.deepEqual(read(windows1252), [{}, 2]);
  assert.deepEqual(read(new Uint8Array(Uint16Array.from([..."A=a"], (c) => c.charCodeAt(0)).buffer)), [{}, 1]);
});

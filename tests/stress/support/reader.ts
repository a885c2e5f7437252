// Reads the list until its input ends, and prints how many it saw. A torn or older one makes it throw.
import assert from "node:assert/strict";
import { CatalogReader } from "../../../src/catalog/reader.ts";
import { Home } from "../../../src/home/home.ts";
import { numberOf } from "./numbered_lists.ts";
import { publishedIn } from "./observe.ts";

const [root, kind] = Deno.args;
const reader = new CatalogReader(new Home(root));
// A lasting reader remembers its newest list. One that starts afresh each time has only the format to rely on.
const read = kind === "lasting" ? () => reader.reload() : () => publishedIn(root);
let [last, seen] = [-1, 0];
const timer = setInterval(() => {
  const number = numberOf(read());
  assert.ok(number >= last, `List ${number} came after list ${last}`);
  if (number > last) [last, seen] = [number, seen + 1];
}, 4);
await new Response(Deno.stdin.readable).text();
clearInterval(timer);
console.log(String(seen));

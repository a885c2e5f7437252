import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { namesIn, statOf } from "../../src/base/files.ts";
import { REPO } from "../support/program.ts";

const pages = ["README.md", ...namesIn(join(REPO, "docs")).map((name) => `docs/${name}`)]
  .filter((page) => page.endsWith(".md")).map((page) => join(REPO, page));

function anchorsOf(page) {
  const headings = Deno.readTextFileSync(page).matchAll(/^#+ (.*)$/gm);
  return [...headings].map(([, text]) => text.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

Deno.test("each link in the manual leads to a file and a heading", () => {
  const links = pages.flatMap((page) =>
    [...Deno.readTextFileSync(page).replace(/^```.*?^```/gms, "").matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)]
      .map(([, path, anchor]) => ({ page, target: path ? join(dirname(page), path) : page, anchor }))
  );
  assert.ok(links.length > 50);
  const isBroken = ({ target, anchor }) => !statOf(target) || (anchor && !anchorsOf(target).includes(anchor));
  assert.deepEqual(links.filter(isBroken), []);
});

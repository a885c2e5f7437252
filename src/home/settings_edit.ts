import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  modify,
  type Node,
  parseTree,
} from "jsonc-parser";
import { join } from "node:path";
import { decodeForEditing } from "../base/editable_text.ts";
import { openLock, targetOf, unlessMissing, writeAtomically } from "../base/files.ts";
import { ProblemError } from "../base/problem.ts";
import type { Home } from "./home.ts";
import { parseSettings, SETTINGS_VERSION } from "./settings.ts";

const EMPTY_SETTINGS = `{\n  "version": ${SETTINGS_VERSION}\n}\n`;

/** Changes one list in `config.json`. Comments, layout and unknown keys stay as they are. */
export function editSettingsList(home: Home, path: string[], change: (list: string[]) => string[]): void {
  // Two commands at once would otherwise lose one's change.
  using lock = openLock(join(home.run, "config.lock"));
  lock.lockSync(true);

  const { mark, text: original } = decodeForEditing(unlessMissing(() => Deno.readFileSync(home.config)), home.config);
  const { settings, problems } = parseSettings(original, home.config);
  if (!settings) throw new ProblemError({ ...problems[0], hint: "Mend the file first. Nothing was changed." });

  let text = parseTree(original) ? original : `${original}${original.trim() && "\n"}${EMPTY_SETTINGS}`;
  const listNode = (): Node | undefined => findNodeAtLocation(parseTree(text)!, path);
  const before: string[] = listNode() ? getNodeValue(listNode()!) : [];
  const after = change(before);
  if (after.length === before.length && after.every((item, index) => item === before[index])) return;

  const kept: string[] = [];
  for (const item of before) {
    if (item === after[kept.length]) kept.push(item);
    else text = removeElement(text, listNode()!.children![kept.length]);
  }
  const formattingOptions = { insertSpaces: !/^\t/m.test(text), tabSize: /^ +/m.exec(text)?.[0].length ?? 2 };
  for (const item of after.slice(kept.length)) {
    text = applyEdits(text, modify(text, [...path, -1], item, { formattingOptions }));
  }
  writeAtomically(targetOf(home.config), mark + text, { durable: true });
}

/** The library's own removal takes the comments around an element with it. */
function removeElement(text: string, element: Node): string {
  const commaAfter = (node: Node | undefined): number | undefined => {
    if (!node) return undefined;
    const scanner = createScanner(text, true);
    scanner.setPosition(node.offset + node.length);
    scanner.scan();
    return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
  };
  const siblings = element.parent!.children!;
  const comma = commaAfter(element) ?? commaAfter(siblings[siblings.indexOf(element) - 1]);
  const end = element.offset + element.length;
  const endsLine = /^,?[ \t]*[\r\n\]]/.test(text.slice(end));
  const lead = text.slice(0, element.offset);
  // The line break before the element goes too, unless it is what ends a comment.
  const start = endsLine && !/\/\/.*\s*$/.test(lead) ? lead.trimEnd().length : element.offset;
  const edits = [{ offset: start, length: end - start, content: "" }];
  if (comma !== undefined) edits.push({ offset: comma, length: 1, content: "" });
  return applyEdits(text, edits);
}

import { type Document, parseDocument } from "yaml";
import { messageOf } from "../../base/problem.ts";
import { type Format, SyntaxFault } from "./format.ts";

function parseTree(text: string): Document.Parsed {
  // As PyYAML reads it, which is what Hermes uses. A pretty error would quote the file, secrets and all.
  const document = parseDocument(text, { version: "1.1", uniqueKeys: false, prettyErrors: false, logLevel: "error" });
  const [error] = document.errors;
  if (error) throw new SyntaxFault(error.message, error.pos[0]);
  return document;
}

export const yaml: Format = {
  title: "YAML",
  parse(text) {
    const document = parseTree(text);
    try {
      return document.toJS() ?? undefined;
    } catch (error) {
      throw new SyntaxFault(messageOf(error), 0);
    }
  },
};

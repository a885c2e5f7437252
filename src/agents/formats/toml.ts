import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import { type Format, SyntaxFault } from "./format.ts";

function parseTree(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: "1.1" });
  } catch (error) {
    throw error instanceof ParseError ? new SyntaxFault(error.message, error.index) : error;
  }
}

export const toml: Format = {
  title: "TOML",
  parse: (text) => getStaticTOMLValue(parseTree(text)),
};

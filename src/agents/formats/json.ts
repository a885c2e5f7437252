// JSON, with the comments and trailing commas that several agents allow.
import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import { parseJson } from "../../base/json.ts";
import { snakeCase } from "../../base/text.ts";
import { type Format, SyntaxFault } from "./format.ts";

const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

export const json: Format = {
  title: "JSON",
  parse(text) {
    // Claude Code keeps megabytes of state in its config, which the built-in parser reads far faster.
    const strict = parseJson(text);
    if (strict !== undefined) return strict;
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, LENIENT);
    if (errors.length === 0) return value;
    throw new SyntaxFault(snakeCase(printParseErrorCode(errors[0].error)).replaceAll("_", " "), errors[0].offset);
  },
};

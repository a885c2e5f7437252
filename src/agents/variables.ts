// The spellings of a variable that agents' configs use. No one of them works everywhere.

export type TemplatePart =
  | string
  | { variable: string; fallback?: string }
  /** The content of a file. */
  | { file: string }
  /** The calling agent's folder. */
  | { workspace: true };

/** Text with references that are filled in when the server starts. */
export type Template = TemplatePart[];

/** `$NAME` */
export const BARE = /\$(?<name>\w+)/g;
/** `${NAME}` */
export const BRACED = /\$\{(?<name>\w+)\}/g;
/** `${NAME}` and `${NAME:-default}` */
export const BRACED_WITH_DEFAULT = /\$\{(?<name>\w+)(?::-(?<fallback>[^}]*))?\}/g;
/** `${env:NAME}` */
export const ENV_PREFIXED = /\$\{env:(?<name>\w+)\}/g;
/** `{env:NAME}` */
export const ENV_WITHOUT_DOLLAR = /\{env:(?<name>\w+)\}/g;
/** `${file:PATH}` */
export const BRACED_FILE = /\$\{file:(?<file>[^}]+)\}/g;
/** `${input:ID}` and the like, which only an editor can fill in. */
export const EDITOR_ONLY = /\$\{(?<foreign>(?:input|command|config)(?=:)|workspaceFolderBasename)[^}]*\}/g;

// The spellings of a variable that agents' configs use. No one of them works everywhere.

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

/** Tests names against a list of names or globs: `*` is any run of characters and `?` is any one. */
export function matcher(patterns: readonly string[]): (name: string) => boolean {
  if (patterns.length === 0) return () => false;
  if (patterns.includes("*")) return () => true;
  const translate = (part: string): string => part[0] === "*" ? ".*" : part === "?" ? "." : RegExp.escape(part);
  const anyPattern = patterns.map((pattern) => pattern.replace(/\*+|\?|[^*?]+/g, translate)).join("|");
  const expression = new RegExp(`^(?:${anyPattern})$`, "su");
  return (name) => expression.test(name);
}

// The plain form: the signature is the schema, and the comment is the description.

/**
 * Count the words in a text file, in any script.
 * @param path File to read, relative to the agent's folder.
 * @param unique Count each word once, whatever its case.
 * @mcpTool
 * @readOnly
 */
export async function wordCount(path: string, unique = false): Promise<number> {
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(await Deno.readTextFile(path));
  const words = [...segments].filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment.toLowerCase());
  return unique ? new Set(words).size : words.length;
}

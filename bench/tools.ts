// One tool, written the way that each server wants it.

export const ARGUMENTS = { text: "ab", times: 2 };
export const RESULT = "abab";

export function idOf(index: number): string {
  return `repeat_${index}`;
}

export function descriptionOf(index: number, edition: number): string {
  return `Repeat a text (tool ${index}, edition ${edition}).`;
}

function docComment(index: number, edition: number, tag = ""): string {
  return `/**
 * ${descriptionOf(index, edition)}
 * @param text What to repeat.
 * @param times How often.
 * ${tag}
 */`;
}

export function typeScriptTool(index: number, edition = 0): string {
  return `${docComment(index, edition, "@mcpTool")}
export function ${idOf(index)}(text: string, times = 1): string {
  return text.repeat(times);
}
`;
}

export function photonMethod(index: number, edition = 0): string {
  return `${docComment(index, edition)}
async ${idOf(index)}(params: { text: string; times?: number }): Promise<string> {
  return params.text.repeat(params.times ?? 1);
}
`;
}

export function sdkRegistration(index: number): string {
  return `server.registerTool("${idOf(index)}", {
  description: "${descriptionOf(index, 0)}",
  inputSchema: z.object({
    text: z.string().describe("What to repeat."),
    times: z.number().default(1).describe("How often."),
  }),
}, ({ text, times }) => ({ content: [{ type: "text", text: text.repeat(times) }] }));
`;
}

export function pythonFunction(decorator: string, index: number, edition = 0): string {
  return `
@${decorator}
def ${idOf(index)}(text: str, times: int = 1) -> str:
    """${descriptionOf(index, edition)}

    Args:
        text: What to repeat.
        times: How often.
    """
    return text * times
`;
}

export function range(count: number, from = 0): number[] {
  return Array.from({ length: count }, (_, index) => from + index);
}

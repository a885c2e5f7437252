const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** An XML element that holds only text. */
export function element(name: string, text: string): string {
  return `<${name}>${text.replace(/[&<>]/g, (mark) => ENTITIES[mark])}</${name}>`;
}

// The suite asks for these tools by name.
import { audio, content, image, resource } from "mcp_sdk";
import { PIXEL, SILENCE } from "./samples.ts";

/** Returns text. @mcpTool */
export function testSimpleText(): string {
  return "Some text.";
}

/** Returns an image. @mcpTool */
export function testImageContent() {
  return image(PIXEL);
}

/** Returns a sound. @mcpTool */
export function testAudioContent() {
  return audio(SILENCE);
}

/** Returns a document. @mcpTool */
export function testEmbeddedResource() {
  return resource("test://note", "A note.", "text/plain");
}

/** Returns text, an image and a document. @mcpTool */
export function testMultipleContentTypes() {
  return content("Three things.", testImageContent(), testEmbeddedResource());
}

/** Fails. @mcpTool */
export function testErrorHandling(): string {
  throw new Error("This tool always fails.");
}

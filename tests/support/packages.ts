import { createHash } from "node:crypto";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";

const bytesOf = (content) => typeof content === "string" ? new TextEncoder().encode(content) : content;

/** A manifest for files, given by path. Each `tool_ID` file is said to define the tool `ID`. */
export function manifestFor(files, overrides = {}) {
  const tools = Object.keys(files).flatMap((file) => {
    const id = /^tools\/(?:.*\/)?tool_(\w+)\.\w+$/.exec(file)?.[1];
    const schemas = { input_schema: { type: "object" }, output_schema: null };
    return id ? [{ id, name: id, description: `The ${id} tool.`, file, ...schemas, permissions: {} }] : [];
  });
  return {
    format: 1,
    name: "kit",
    version: "1.0.0",
    tools,
    skills: [],
    needs: { npm: {}, downloads: [], python: [], python_modules: [] },
    files: Object.entries(files).map(([path, content]) => ({
      path,
      sha256: createHash("sha256").update(bytesOf(content)).digest("hex"),
    })),
    ...overrides,
  };
}

/** An archive made from the documented format rather than by `pack`. `headers` are further entries, with no body. */
export async function archiveOf(files, { manifest = manifestFor(files), headers = [] } = {}) {
  const entries = Object.entries({ "manifest.json": JSON.stringify(manifest), ...files })
    .map(([name, content]) => ({ header: { name, size: bytesOf(content).length }, body: bytesOf(content) }));
  return gzipSync(await packTar([...entries, ...headers.map((header) => ({ header: { size: 0, ...header } }))]));
}

/** Saves such an archive in the sandbox's project folder, and gives its path. */
export async function savePackage(sandbox, files, overrides = {}) {
  const manifest = manifestFor(files, overrides);
  const path = join(sandbox.project, `${manifest.name}-${manifest.version}.mcp.tgz`);
  return sandbox.save(path, await archiveOf(files, { manifest }));
}

/** Everything under a folder: a file's text, a link's target, or null for an empty folder. */
export function contentsOf(folder, prefix = "") {
  const entries = [...Deno.readDirSync(folder)];
  if (entries.length === 0 && prefix) return { [prefix]: null };
  return Object.assign(
    {},
    ...entries.map(({ name, isDirectory, isSymlink }) => {
      const path = join(folder, name);
      if (isDirectory) return contentsOf(path, `${prefix}${name}/`);
      return { [prefix + name]: isSymlink ? `-> ${Deno.readLinkSync(path)}` : Deno.readTextFileSync(path) };
    }),
  );
}

export function skillFile(name, body = "Do it well.") {
  return `---\nname: ${name}\ndescription: How to ${name}.\n---\n${body}\n`;
}

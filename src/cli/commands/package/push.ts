import { statOf } from "../../../base/files.ts";
import { UserError } from "../../../base/problem.ts";
import { expandPath } from "../../../home/home.ts";
import { readArchive, readArchiveFile } from "../../../packages/archive.ts";
import { labelOf, type Release } from "../../../packages/names.ts";
import { Registry } from "../../../packages/registry.ts";
import type { Invocation } from "../../command.ts";
import { print, printJson } from "../../output.ts";
import { ProgressLine } from "../../progress.ts";

export async function run({ args: [source, destination], options }: Invocation<{ json?: boolean }>): Promise<void> {
  const file = expandPath(source);
  if (!statOf(file)) throw new UserError(`${file} does not exist. Make it with \`mcp-publish pack\`.`);
  const archive = readArchiveFile(file);
  const { manifest } = await readArchive(archive, file);
  const { location, created } = await upload(manifest, archive, destination);
  if (options.json) printJson({ name: manifest.name, version: manifest.version, location, created });
  else if (created) print(`Published ${labelOf(manifest)} at ${location}`);
  else print(`${labelOf(manifest)} is already published, with the same content, at ${location}`);
}

async function upload(release: Release, archive: Uint8Array, destination: string): ReturnType<Registry["publish"]> {
  using progress = new ProgressLine("Uploading");
  return await (await Registry.open(destination, progress.update)).publish(release, archive);
}

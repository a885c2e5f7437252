// The manifest: in an archive it says what the package holds, and in an installed folder what was installed.
import { type Static, Type } from "@sinclair/typebox";
import { Check } from "typebox/schema";
import { decodeText } from "../base/files.ts";
import { isObject, parseJson } from "../base/json.ts";
import { UserError } from "../base/problem.ts";
import { shorten } from "../base/text.ts";
import { explainInvalid, formatMismatch } from "../schemas/mismatches.ts";
import { faultOfPath, findCollision, isPackageName, isVersion, NAME_RULE, VERSION_RULE } from "./names.ts";

export const FORMAT = 1;

const Strings = Type.Array(Type.String());
const JsonOrNull = Type.Union([Type.Object({}), Type.Null()]);

/** Keys that it does not know are allowed, so that a later release can add some within one format. */
const ManifestSchema = Type.Object({
  format: Type.Literal(FORMAT),
  name: Type.String(),
  version: Type.String(),
  tools: Type.Array(Type.Object({
    id: Type.String({ pattern: "^[\\w-]{1,64}$" }),
    name: Type.String(),
    description: Type.String(),
    file: Type.String(),
    input_schema: Type.Object({}),
    output_schema: JsonOrNull,
    permissions: JsonOrNull,
  })),
  skills: Strings,
  needs: Type.Object({
    npm: Type.Record(Type.String(), Type.String()),
    downloads: Strings,
    python: Strings,
    python_modules: Strings,
  }),
  files: Type.Array(Type.Object({
    path: Type.String(),
    sha256: Type.String({ pattern: "^[0-9a-f]{64}$" }),
    executable: Type.Optional(Type.Boolean()),
  })),
});

export type Manifest = Static<typeof ManifestSchema>;

export function encodeManifest(manifest: Manifest): Uint8Array {
  return new TextEncoder().encode(`${JSON.stringify(manifest, null, 2)}\n`);
}

/** Every name and path in the result is safe to use on disk. Throws a `UserError` that reads on from its subject. */
export function parseManifest(bytes: Uint8Array): Manifest {
  const value = parseJson(decodeText(bytes));
  if (!isObject(value)) throw new UserError("its manifest is not a JSON object.");
  if (typeof value.format === "number" && value.format > FORMAT) {
    throw new UserError(`it is in format ${value.format}, and this release reads ${FORMAT}. Upgrade mcp-discovery.`);
  }
  if (!Check(ManifestSchema, value)) {
    throw new UserError(`its manifest is not valid: ${formatMismatch(explainInvalid(value, ManifestSchema)[0])}.`);
  }
  const manifest = value as Manifest;
  if (!isPackageName(manifest.name)) throw new UserError(`${quote(manifest.name)} is not a valid name. ${NAME_RULE}`);
  if (!isVersion(manifest.version)) throw new UserError(`${quote(manifest.version)} is not a version. ${VERSION_RULE}`);
  checkPaths(pathsOf(manifest));
  return manifest;
}

export function pathsOf({ files }: Manifest): string[] {
  return files.map(({ path }) => path);
}

export function checkPaths(paths: string[]): void {
  for (const path of paths) {
    const fault = faultOfPath(path);
    if (fault) throw new UserError(`${quote(path)} ${fault}.`);
  }
  const collision = findCollision(paths);
  if (collision) throw new UserError(`${collision.map(quote).join(" and ")} would be in each other's way on disk.`);
}

export function quote(text: string): string {
  return JSON.stringify(shorten(text, 200));
}

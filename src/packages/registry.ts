// A registry is a place with no server of ours and no index: NAME/VERSION/NAME-VERSION.mcp.tgz, each written once.
import compareVersions from "semver/functions/compare.js";
import maxSatisfying from "semver/ranges/max-satisfying.js";
import { UserError } from "../base/problem.ts";
import { type Package, readArchive, sha256 } from "./archive.ts";
import { fileNameOf, isVersion, labelOf, type Release } from "./names.ts";
import type { OnProgress, Storage } from "./storage/storage.ts";

const VERSIONS_SHOWN = 10;
const WHAT_A_REGISTRY_IS = "A registry is s3://BUCKET/PREFIX or a folder's path.";

export class Registry {
  constructor(private readonly storage: Storage, private readonly onProgress: OnProgress) {}

  /** `destination` is `s3://bucket/prefix` or a folder. */
  static async open(destination: string, onProgress: OnProgress): Promise<Registry> {
    // An unset variable must not make a registry of the current folder.
    if (destination === "") throw new UserError(`The registry's name is empty. ${WHAT_A_REGISTRY_IS}`);
    const scheme = /^([a-z][a-z\d+.-]+):\//i.exec(destination)?.[1].toLowerCase();
    if (scheme !== undefined && scheme !== "s3") {
      throw new UserError(`Cannot use ${scheme}: addresses. ${WHAT_A_REGISTRY_IS}`);
    }
    const { openStorage } = await (scheme ? import("./storage/s3.ts") : import("./storage/folder.ts"));
    return new Registry(openStorage(destination), onProgress);
  }

  /** `created` is false if these very bytes were there already, as they are when a reply got lost and we asked again. */
  async publish(release: Release, archive: Uint8Array): Promise<{ location: string; created: boolean }> {
    const key = keyOf(release);
    const location = this.storage.locate(key);
    const created = await this.storage.create(key, archive, this.onProgress);
    if (created || sha256(await this.storage.read(key, this.onProgress)) === sha256(archive)) {
      return { location, created };
    }
    throw new UserError(
      `${labelOf(release)} is already published, with other content, at ${location}.\n` +
        "  A published version never changes. Pack it again with a new --version.",
    );
  }

  /** `wanted` is a version or a range. With neither: the newest release, or the newest pre-release if there is none. */
  async fetch(name: string, wanted: string | undefined): Promise<Package> {
    // An exact version takes no right to list.
    const version = wanted !== undefined && isVersion(wanted) ? wanted : await this.#choose(name, wanted);
    const key = keyOf({ name, version });
    const location = this.storage.locate(key);
    const archive = await this.storage.read(key, this.onProgress).catch(async (error) => {
      if (error instanceof Deno.errors.NotFound) throw this.#notFound(name, version, await this.#versions(name));
      throw error;
    });
    const found = await readArchive(archive, location);
    if (keyOf(found.manifest) !== key) {
      throw new UserError(`Refusing ${location}: it holds ${labelOf(found.manifest)}.`);
    }
    return found;
  }

  async #choose(name: string, range: string | undefined): Promise<string> {
    const versions = await this.#versions(name);
    const version = range === undefined
      ? maxSatisfying(versions, "*") ?? versions.at(-1)
      : maxSatisfying(versions, range);
    if (!version) throw this.#notFound(name, range, versions);
    return version;
  }

  /** Oldest first. */
  async #versions(name: string): Promise<string[]> {
    const keys = await this.storage.list(name);
    return keys.flatMap((key) => {
      const version = key.split("/")[1] ?? "";
      return isVersion(version) && key === keyOf({ name, version }) ? [version] : [];
    }).sort((a, b) => compareVersions(a, b));
  }

  #notFound(name: string, wanted: string | undefined, versions: string[]): UserError {
    const place = this.storage.locate("");
    if (versions.length === 0) return new UserError(`${place} has no package "${name}". Check the name and --from.`);
    const newest = versions.slice(-VERSIONS_SHOWN).reverse().join(", ");
    return new UserError(`${place} has no version ${wanted} of ${name}. Its newest: ${newest}.`);
  }
}

function keyOf(release: Release): string {
  return `${release.name}/${release.version}/${fileNameOf(release)}`;
}

// Collects the files that a package takes from a tree, within a package's limits, and says what it cannot take.
import { decodeText } from "../../base/files.ts";
import { inBrief } from "../../base/text.ts";
import type { PackedFile } from "../archive.ts";
import { checkFileCount, checkSize } from "../limits.ts";
import { faultOfPath, isGitName } from "../names.ts";
import { type Entry, inside, isInside, parentOf, type Tree } from "./tree.ts";

const LFS_POINTER = "version https://git-lfs.github.com/spec/";
/** Links to folders can multiply a small tree without end, and empty folders count towards no other limit. */
const MOST_STEPS = 10;

export class Copies {
  /** By path in the package. */
  readonly #files = new Map<string, { tree: Tree; entry: Entry }>();
  /** Paths in the tree, by the reason that they are not copied. */
  readonly #skipped = new Map<string, Set<string>>();
  readonly #visited = new Set<string>();
  #bytes = 0;

  /** Copies a file or a whole folder to `to`, less the paths that `isUnwanted`. */
  add(tree: Tree, path: string, to: string, isUnwanted: (path: string) => boolean = () => false): void {
    const visit = (path: string, to: string, above: string[]): void => {
      if (this.#visited.has(to) || isUnwanted(path) || isGitName(to.split("/").at(-1)!)) return;
      checkFileCount("What there is to install", Math.floor(this.#visited.add(to).size / MOST_STEPS));
      const entry = tree.find(path);
      if (!entry) return this.#skip("links that lead outside the repository, or nowhere", path);
      if (entry.kind === "other") return this.#skip("submodules and special files", path);
      if (faultOfPath(entry.kind === "folder" ? `${to}/file` : to, { isInstalled: true })) {
        return this.#skip(
          "files that may hold secrets, belong to one machine, or have names that some systems refuse",
          path,
        );
      }
      // A link may give such a file an innocent name.
      if (entry.path !== path && faultOfPath(`source/${entry.path}/file`.replace("//", "/"), { isInstalled: true })) {
        return this.#skip("links to what no package may hold", path);
      }
      if (entry.kind === "file") {
        checkFileCount("What there is to install", this.#files.set(to, { tree, entry }).size);
        return checkSize("What there is to install", this.#bytes += entry.size);
      }
      if (above.some((folder) => isInside(folder, entry.path))) return this.#skip("links that lead in a circle", path);
      for (const [name] of tree.children(path)) visit(inside(path, name), `${to}/${name}`, [...above, entry.path]);
    };
    visit(path, to, []);
  }

  read(): PackedFile[] {
    const byTree = Map.groupBy(this.#files, ([, { tree }]) => tree);
    return [...byTree].flatMap(([tree, files]) =>
      tree.read(files.map(([, { entry }]) => entry)).flatMap((bytes, index) => {
        const [path, { entry }] = files[index];
        if (decodeText(bytes.subarray(0, LFS_POINTER.length)) !== LFS_POINTER) {
          return [{ path, bytes, executable: entry.executable }];
        }
        this.#skip("files that are kept in Git LFS (clone the repository, and install that folder)", entry.path);
        return [];
      })
    );
  }

  get leftOut(): string[] {
    return [...this.#skipped].map(([reason, paths]) => `${reason}: ${inBrief([...paths], 10)}`);
  }

  #skip(reason: string, path: string): void {
    this.#skipped.getOrInsert(reason, new Set()).add(path);
  }
}

/** The text of each file in a folder that may mention other files, by path. Links are not followed. */
function textsIn(tree: Tree, folder: string): Map<string, string> {
  const isText = /\.(md|txt|[cm]?[jt]s|py|sh|json|ya?ml)$/i;
  const filesIn = (folder: string): [string, Entry][] =>
    tree.children(folder).flatMap(([name, entry]): [string, Entry][] => {
      const path = inside(folder, name);
      if (entry.kind === "folder") return /^(\.|node_modules$)/.test(name) ? [] : filesIn(path);
      return entry.kind === "file" && isText.test(name) ? [[path, entry]] : [];
    });
  const files = filesIn(folder);
  return new Map(
    tree.read(files.map(([, entry]) => entry)).map((bytes, index) => [files[index][0], decodeText(bytes)]),
  );
}

/** What the files of a folder name by a path such as `../shared/rules.md`, where that is outside it and exists. */
export function mentionedOutside(tree: Tree, folder: string): string[] {
  const mentions = [...textsIn(tree, folder)].flatMap(([file, text]) =>
    [...text.matchAll(/(?<!\.\.\/)(?:\.\.\/){1,16}[\w.@/-]*\w/g)].map(([path]) => inside(parentOf(file), path))
  );
  return [...new Set(mentions)].filter((path) => !isInside(path, folder) && !isInside(folder, path) && tree.find(path));
}

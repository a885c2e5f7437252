// Agents hand on different PATHs, and a desktop agent's is very short. Tools get the one that `setup` saw instead.
import { delimiter, isAbsolute, relative } from "node:path";
import { updateState } from "../../home/state.ts";
import type { Step } from "./step.ts";

/** Without the folders that npx, Deno and `activate` add for one command or one project. */
function usersSearchPath(): string {
  const virtualEnvironment = Deno.env.get("VIRTUAL_ENV");
  const isPassing = (folder: string): boolean =>
    /[/\\]node_modules[/\\](\.bin|.*node-gyp-bin)[/\\]?$/.test(folder) || folder.endsWith("node_compat_bin") ||
    (!!virtualEnvironment && /^(bin|Scripts)$/.test(relative(virtualEnvironment, folder)));
  const folders = (Deno.env.get("PATH") ?? "").split(delimiter);
  return [...new Set(folders.filter((folder) => isAbsolute(folder) && !isPassing(folder)))].join(delimiter);
}

export const searchPathStep: Step = {
  setup({ home, state }) {
    const path = usersSearchPath();
    const description = "Save this shell's PATH, so that tools find the same programs in every agent";
    const apply = (): void => updateState(home, (state) => void (state.path = path));
    return { actions: path === "" || path === state.path ? [] : [{ description, apply }] };
  },
  teardown({ home, state }) {
    const apply = (): void => updateState(home, (state) => void delete state.path);
    return { actions: state.path === undefined ? [] : [{ description: "Forget the saved PATH", apply }] };
  },
};

import { dirname, join } from "node:path";
import type { Launch } from "../src/process/process_tree.ts";

/** A throwaway home with a cleared environment, in which one server is set up. */
export class User {
  readonly home: string;

  constructor(root: string) {
    this.home = Deno.makeTempDirSync({ dir: root });
  }

  save(path: string, text: string): string {
    const absolute = join(this.home, path);
    Deno.mkdirSync(dirname(absolute), { recursive: true, mode: 0o700 });
    Deno.writeTextFileSync(absolute, text);
    return absolute;
  }

  launch(command: string, ...args: string[]): Launch {
    return { command, args, cwd: this.home, env: { HOME: this.home, PATH: Deno.env.get("PATH")! } };
  }
}

export function commandOf({ command, ...options }: Launch, more: Deno.CommandOptions = {}): Deno.Command {
  return new Deno.Command(command, { ...options, clearEnv: true, ...more });
}

export async function run(launch: Launch): Promise<string> {
  const { success, stdout, stderr } = await commandOf(launch).output();
  if (!success) throw new Error(`${launch.args.join(" ")} failed: ${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout);
}

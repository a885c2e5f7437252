import { homedir } from "node:os";
import { posix, win32 } from "node:path";

/** The facts that decide where agents keep their files. They are passed in so that any platform's can be tested. */
export class Machine {
  readonly path: typeof posix;

  constructor(
    readonly os: typeof Deno.build.os,
    readonly userHome: string,
    readonly variable: (name: string) => string | undefined,
  ) {
    this.path = os === "windows" ? win32 : posix;
  }

  static current(): Machine {
    return new Machine(Deno.build.os, homedir(), (name) => Deno.env.get(name));
  }

  inHome(...parts: string[]): string {
    return this.path.join(this.userHome, ...parts);
  }

  /** The path that a variable holds, unless it is unset or blank. */
  override(name: string): string | undefined {
    const value = this.variable(name)?.trim();
    return value ? this.path.resolve(value) : undefined;
  }

  xdgConfig(...parts: string[]): string {
    return this.path.join(this.override("XDG_CONFIG_HOME") ?? this.inHome(".config"), ...parts);
  }

  localAppData(...parts: string[]): string {
    return this.path.join(this.override("LOCALAPPDATA") ?? this.inHome("AppData", "Local"), ...parts);
  }

  /** Where desktop programs keep their settings. */
  appData(...parts: string[]): string {
    if (this.os === "darwin") return this.inHome("Library", "Application Support", ...parts);
    if (this.os !== "windows") return this.xdgConfig(...parts);
    return this.path.join(this.override("APPDATA") ?? this.inHome("AppData", "Roaming"), ...parts);
  }

  /** The skills folder that most agents read besides their own. */
  commonSkills(): string {
    return this.inHome(".agents", "skills");
  }
}

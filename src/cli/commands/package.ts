import { type Command, type CommandGroup, type Invocation, JSON_OPTION } from "../command.ts";

/** `--help` loads every command, and has no use for tar, S3 or a parser. */
function lazily(load: () => Promise<Pick<Command, "run">>): Command["run"] {
  return async (invocation: Invocation<never>) => (await load()).run(invocation);
}

const REGISTRY = "s3://BUCKET/PREFIX or a folder";

export const command: CommandGroup = {
  summary: "Pack, publish and install tools",
  details: "mcp-publish is another name for this command.",
  commands: {
    pack: {
      summary: "Write NAME-VERSION.mcp.tgz in the current folder",
      details: "The helpers that the tools import are packed too. Packing a tool loads it, which runs its top level.",
      args: [{ name: "<file...>", help: "tool files or folders of them, skill folders, and files that tools read" }],
      options: [
        { flags: "--name <name>", help: "the package's name, such as file-utils" },
        { flags: "--version <version>", help: "its semantic version, such as 1.0.0" },
        JSON_OPTION,
      ],
      run: lazily(() => import("./package/pack.ts")),
    },
    push: {
      summary: "Publish a package, never over a published version",
      details: "S3 takes the usual AWS variables and profiles. For another server, set AWS_ENDPOINT_URL.",
      args: [{ name: "<package>", help: "a file made by pack" }, { name: "<dest>", help: REGISTRY }],
      options: [JSON_OPTION],
      run: lazily(() => import("./package/push.ts")),
    },
    install: {
      summary: "Install or upgrade a package",
      details: "Shows the tools and their rights, and asks before any of the package's code runs.",
      args: [{ name: "<source>", help: "a package file, or NAME[@VERSION] with --from" }],
      options: [
        { flags: "--from <dest>", help: `the registry: ${REGISTRY}` },
        { flags: "-y, --yes", help: "do not ask" },
        JSON_OPTION,
      ],
      run: lazily(() => import("./package/install.ts")),
    },
    uninstall: {
      summary: "Remove a package",
      details: "Files that you have edited or added stay.",
      args: [{ name: "<name>", help: "the package's name" }],
      options: [JSON_OPTION],
      run: lazily(() => import("./package/uninstall.ts")),
    },
    list: {
      summary: "List the installed packages",
      options: [JSON_OPTION],
      run: lazily(() => import("./package/list.ts")),
    },
  },
};

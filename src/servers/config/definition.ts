// An MCP server as an agent's config defines it, in a form that is the same for every agent. It holds secrets, so it
// exists only in the short-lived processes that read configs and in the one that runs the server.
import type { EntrySettings, ToolFilter } from "../../agents/dialect.ts";
import type { Template } from "../../agents/variables.ts";
import { hashText } from "../../base/file_hashes.ts";
import { compareText } from "../../base/text.ts";
import type { Source } from "../../catalog/types.ts";
import type { Candidate } from "../../trust/admit.ts";
import { Project } from "../../trust/project.ts";
import type { OAuthSettings } from "../client/oauth/settings.ts";

export interface LocalServer<Text> {
  transport: "stdio";
  command: Text;
  args: Text[];
  env: Record<string, Text>;
  cwd?: Text;
  /** A file of further variables for it. */
  envFile?: Text;
}

export interface RemoteServer<Text> {
  transport: "http" | "sse";
  url: Text;
  headers: Record<string, Text>;
  oauth?: OAuthSettings<Text>;
  /** The certificates of further authorities to trust for it. */
  caFile?: Text;
}

export type Definition = (LocalServer<Template> | RemoteServer<Template>) & {
  /** Those of its variables and headers that are left out when what they refer to is not set. */
  optional?: string[];
};

/** A definition with every reference filled in. */
export type Endpoint = LocalServer<string> | RemoteServer<string>;

/** The project that a server exists in, and nowhere else. */
export interface InProject {
  root: string;
  /** It is in an agent's local scope, which the user wrote, and not in a file of the project's. */
  isLocal: boolean;
}

/** A tool file that is a whole server, as it was described. */
export type ServerFile = Pick<Source, "id" | "runtime" | "files" | "launch">;

/** One server in one agent's config, or one tool file. */
export interface ServerEntry extends EntrySettings {
  name: string;
  agent: string;
  /** Its owner's config. Reading that owner again gives this entry, even if it is written elsewhere. */
  config: string;
  /** The files that it is written in. */
  files: string[];
  file?: ServerFile;
  project?: InProject;
  /** The agents, besides its own, that load the same file. */
  otherReaders?: string[];
  /** The plugin or extension that brings it. */
  plugin?: string;
  /** Equal for entries that start the same server, however each agent spells it. */
  identity: string;
  /** For a named entry: the server of our own list that it runs. It then has neither a definition nor an obstacle. */
  pointsTo?: string;
  /** Absent when there is an `obstacle`. */
  definition?: Definition;
  /** Why no other program can run it, as the end of a sentence that begins with its name. */
  obstacle?: string;
  isEnabled: boolean;
  /** The entry itself says that its server wants a sign-in. */
  announcesSignIn?: boolean;
  filter: ToolFilter;
}

/** A hash that the order of keys does not affect. */
export function fingerprint(value: unknown): string {
  const sorted = (_key: string, part: unknown): unknown =>
    typeof part === "object" && part !== null && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => compareText(a, b)))
      : part;
  return hashText(JSON.stringify(value, sorted));
}

/** What `admit` judges before the server is started. */
export function candidateOf(entry: ServerEntry): Candidate {
  const { name, config, files, file } = entry;
  if (file) return file;
  const project = definingProject(entry);
  const definition = project && { project, hash: definitionHash(entry) };
  return { id: name, files: [config, ...files].map((path) => ({ path })), definition };
}

/** The project in whose own files a server is written, if it is. */
export function definingProject({ project }: { project?: InProject }): Project | undefined {
  return project && !project.isLocal ? new Project(project.root) : undefined;
}

/** What `trust` records. The agent counts, as it decides where else variables are looked for. */
export function definitionHash({ name, agent, definition, obstacle }: ServerEntry): string {
  return fingerprint([name, agent, definition ?? obstacle]);
}

/** Each call needs one, and hashing takes longer than finding the tool. */
const listingKeys = new WeakMap<object, string>();

/** Names the file that holds an entry's tools. The same words may start another server in another project. */
export function listingKey(entry: Pick<ServerEntry, "name" | "identity" | "project">): string {
  const { name, identity, project } = entry;
  if (!listingKeys.has(entry)) listingKeys.set(entry, fingerprint([name, identity, ...project ? [project] : []]));
  return listingKeys.get(entry)!;
}

import { didYouMean } from "../../base/nearest.ts";
import type { AnyShareKind } from "../../home/selection.ts";
import { RESTART_ADVICE } from "../../manage/setup/agents.ts";
import { type Option, UsageError } from "../command.ts";
import { instructionsCommands } from "./instructions.ts";
import { itemCommands } from "./items.ts";
import type { KindCommands, KindInvocation } from "./kind.ts";

export const KINDS: Record<AnyShareKind, KindCommands> = {
  skills: itemCommands("skills"),
  servers: itemCommands(
    "servers",
    `${RESTART_ADVICE}\n\`mcp-discovery teardown\` gives them their own entries back.`,
  ),
  instructions: instructionsCommands,
};

export const KIND_NAMES = Object.keys(KINDS) as AnyShareKind[];

export const AGENT_OPTION: Option = { flags: "--agent <name>", help: "for this agent only" };

/** Takes the kind off the front of a command's arguments. */
export function parseKind({ args: [word = "", ...args], ...rest }: KindInvocation): [AnyShareKind, KindInvocation] {
  const kind = KIND_NAMES.find((name) => name === word);
  if (kind) return [kind, { ...rest, args }];
  throw new UsageError(
    `Say "skills", "servers" or "instructions" first, not "${word}".${didYouMean(word, KIND_NAMES)}`,
  );
}

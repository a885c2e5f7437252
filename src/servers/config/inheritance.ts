// What a server inherits, besides the variables that its definition names.
import { agentNamed } from "../../agents/registry.ts";
import { matcher } from "../../base/glob.ts";
import { type Environment, inheritedEnvironment, passedVariables } from "../../home/environment.ts";
import type { Settings } from "../../home/settings.ts";
import type { ServerEntry } from "./definition.ts";
import type { Surroundings } from "./endpoint.ts";
import { sourcesOf } from "./variables.ts";

const MODEL_VENDORS = [
  ...["OPENAI", "AZURE_OPENAI", "GEMINI", "GOOGLE", "GOOGLE_GENERATIVE_AI", "OPENROUTER", "DASHSCOPE", "NOUS", "XAI"],
  ...["GROQ", "MISTRAL", "DEEPSEEK", "CEREBRAS", "TOGETHER", "FIREWORKS", "MOONSHOT", "KIMI", "MINIMAX", "ZAI", "GLM"],
  "AI_GATEWAY",
];

/** What an agent pays for its model with, or knows its own session by. */
const isAgentsOwn = matcher([
  ...["ANTHROPIC_*", "CLAUDE_CODE_*", "CLAUDECODE", "CLAUDE_PROJECT_DIR", "CODEX_*", "COPILOT_*", "CURSOR_API_KEY"],
  ...["OPENCODE_*", "QWEN_*", "AWS_BEARER_TOKEN_BEDROCK", "OPENAI_BASE_URL"],
  ...MODEL_VENDORS.map((vendor) => `${vendor}_API_KEY`),
]);

export function serverEnvironment(
  entry: ServerEntry,
  around: Surroundings,
  settings: Settings | undefined,
): Environment {
  const { home, caller, inherits = "owners" } = around;
  const { owners, dotenv } = sourcesOf(around, entry.variablesFile);

  if (inherits === "all") return { ...passedVariables(settings, dotenv), ...caller };
  return {
    ...passedByOwner(entry, inherits === "owners" ? { ...owners, ...caller } : owners),
    ...inheritedEnvironment(home, settings, caller),
    ...passedVariables(settings, dotenv),
  };
}

/** Our own list has no rule, and passes everything on, as most agents do. */
export function passedByOwner({ agent }: Pick<ServerEntry, "agent">, variables: Environment): Environment {
  const { only = ["*"], except = [] } = agentNamed(agent)?.inherits ?? {};
  const [isKept, isDropped] = [matcher(only), matcher(except)];
  // PATH is among the basics, in the one spelling that Windows lacks.
  const isPassed = (name: string): boolean => isKept(name) && !isDropped(name) && !isAgentsOwn(name) && name !== "PATH";
  return Object.fromEntries(Object.entries(variables).filter(([name]) => isPassed(name.toUpperCase())));
}

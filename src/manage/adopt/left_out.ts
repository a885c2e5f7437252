import type { Plan } from "../plan.ts";

/**
 * What cannot be adopted is a problem if it was asked for by its name, and otherwise only a note. `obstacle` is the end
 * of a sentence that begins with that name.
 */
export function leftOut(name: string, file: string, obstacle: string, wasNamed: boolean): Plan {
  if (!wasNamed) return { actions: [], notes: [`${name} is left out: it ${obstacle}.`] };
  const problem = { file, message: `Cannot adopt ${name}: it ${obstacle}.`, hint: "It was left as it is." };
  return { actions: [], problems: [problem] };
}

// Moves the values that release 0.1 kept for servers in `.env` to a file for each.
import { messageOf, ProblemError } from "../../base/problem.ts";
import { readDotenv } from "../../home/environment.ts";
import type { Home } from "../../home/home.ts";
import { type Project, projectHere } from "../../trust/project.ts";
import { trustOf } from "../../trust/record.ts";
import type { Action } from "../plan.ts";
import { dotenvOf } from "../servers/marked_lines.ts";
import { editList } from "../servers/own_servers.ts";
import { unreachedInDotenv } from "../servers/passing_on.ts";
import type { Step } from "./step.ts";

export const serverValuesStep: Step = {
  async setup({ home }) {
    const project = projectHere(home);
    return {
      actions: [...moving(home), ...project && trustOf(project, home) ? moving(home, project) : []],
      notes: (await unreachedInDotenv(home)).map(({ detail, fix }) => `${detail}. If so, run \`${fix}\`.`),
    };
  },
};

function moving(home: Home, project?: Project): Action[] {
  const place = project ?? home;
  const dotenv = dotenvOf(place);
  const names = new Set(readDotenv(dotenv).marked.map(({ name }) => name));
  function apply(): void {
    try {
      editList(home, project, (list) => list);
    } catch (error) {
      throw new ProblemError({ file: dotenv, message: messageOf(error), hint: "Its servers still get these values." });
    }
  }
  const description = `Move ${[...names].join(", ")} from ${dotenv} to a file for each server in ${place.secrets}`;
  return names.size > 0 ? [{ description, apply }] : [];
}

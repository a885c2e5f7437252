import { testBehaviour } from "../support/behaviour.ts";
import { PYTHON } from "../support/behaviour_tools.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { AGES, usePython } from "./support.ts";

for (const age of AGES) {
  sandboxTest(`a tool on the ${age} Python keeps every rule`, (box, context) => {
    usePython(box, age);
    return testBehaviour(box, context, PYTHON);
  });
}

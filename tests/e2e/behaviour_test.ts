import { testBehaviour } from "../support/behaviour.ts";
import { TYPESCRIPT } from "../support/behaviour_tools.ts";
import { sandboxTest } from "../support/sandbox.ts";

// tests/python runs the same suite on Python.
sandboxTest("a TypeScript tool keeps every rule", (box, context) => testBehaviour(box, context, TYPESCRIPT));

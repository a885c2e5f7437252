import { formatBytes } from "../base/limits.ts";

/** How a child ended. */
export type Ending =
  | { code: "exited"; status: number }
  | { code: "signalled"; signal: string }
  | { code: "not-started"; cause: string }
  | { code: "out-of-memory" }
  /** We ended it: it wrote what is no message to its channel. */
  | { code: "garbled" }
  /** We ended it: it sent a message past the limit. */
  | { code: "flooded"; limitBytes: number };

/** The end of a sentence that begins with the child's name: "exited with code 3". */
export function describeEnding(ending: Ending): string {
  switch (ending.code) {
    case "exited":
      return `exited with code ${ending.status}`;
    case "signalled":
      return `was ended by ${ending.signal}`;
    case "not-started":
      return `could not start (${ending.cause})`;
    case "out-of-memory":
      return "ran out of memory";
    case "garbled":
      return "was ended for writing to descriptor 3, which carries its messages";
    case "flooded":
      return `was ended for sending a message of over ${formatBytes(ending.limitBytes)}`;
  }
}

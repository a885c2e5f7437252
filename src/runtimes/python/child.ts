import { onLines } from "../../../sdk/typescript/lines.ts";
import { isObject, parseJson } from "../../base/json.ts";
import type { Log } from "../../home/log.ts";
import { type Child, logOutput } from "../../process/child.ts";
import { type Launch, spawnTree } from "../../process/process_tree.ts";

/** Far above any result that the runner would take. It keeps a runaway one from filling our memory. */
const LONGEST_LINE = 64 * 1024 * 1024;

/** Starts a child that speaks JSON lines on standard input and output, and prints only to standard error. */
export function startLineChild<Request, Reply>(launch: Launch, log: Log): Child<Request, Reply> {
  const { root, ended, kill } = spawnTree(launch, ["pipe", "pipe", "pipe"]);
  const output = logOutput([root.stderr], log);
  const listeners: ((reply: Reply) => void)[] = [];
  let isFlooding = false;

  const unfinishedLength = root.stdout && onLines(root.stdout, (line) => {
    const reply = parseJson(line);
    if (isObject(reply)) listeners.forEach((listener) => listener(reply as Reply));
    // Printed before the channel was taken over, as by a sitecustomize.
    else log(line);
  });
  root.stdout?.on("error", () => {}).on("data", () => (isFlooding ||= unfinishedLength!() > LONGEST_LINE) && kill());
  // A message to a child that has just died is lost, and `ended` says why.
  root.stdin?.on("error", () => {});
  return {
    send: (request) => void root.stdin?.write(`${JSON.stringify(request)}\n`),
    onReply: (listener) => void listeners.push(listener),
    ended: ended.then(async (how) => {
      await output.drained();
      for (const stream of [root.stdin, root.stdout]) stream?.destroy();
      return isFlooding ? "was ended for sending far more than the limit on results" : how;
    }),
    kill,
  };
}

import { decodeText, unlessMissing } from "../../base/files.ts";
import { isObject, parseJson } from "../../base/json.ts";
import { PathWatcher } from "../../base/watch.ts";
import { callLogPath, type CallRecord, logPath, rotatedPath } from "../../home/log.ts";
import { type Command, JSON_OPTION, UsageError } from "../command.ts";
import { print, printError } from "../output.ts";

interface Options {
  follow?: boolean;
  calls?: boolean;
  lines?: string;
  json?: boolean;
}

export const command: Command<Options> = {
  summary: "Show the log: tools found and removed, problems, and what tools print",
  options: [
    { flags: "-f, --follow", help: "keep printing as the log grows" },
    { flags: "--calls", help: "show the call log instead: time, agent, tool, duration and outcome" },
    { flags: "-n, --lines <count>", help: "show only this many of the latest records" },
    { ...JSON_OPTION, help: "print each record as a line of JSON" },
  ],
  run({ home, options }) {
    if (!/^\d+$/.test(options.lines ?? "0")) throw new UsageError(`--lines takes a number, not "${options.lines}".`);
    const path = options.calls ? callLogPath(home) : logPath(home);
    const format = options.calls ? formatCall : formatRecord;
    const show = (record: string): void => print(format(record, options.json ?? false));
    const follower = new Follower(path);

    const records = [...new Follower(rotatedPath(path)).read(), ...follower.read()];
    records.slice(Math.max(0, records.length - Number(options.lines ?? Infinity))).forEach(show);
    if (options.follow) {
      new PathWatcher({ onChange: () => follower.read().forEach(show) }).watch({ paths: [path] });
      return new Promise<never>(() => {});
    }
    if (records.length === 0) printError(`Nothing has been logged to ${path} yet.`);
  },
};

function formatRecord(record: string, asJson: boolean): string {
  const [time] = record.split(" ", 1);
  return asJson ? JSON.stringify({ time, message: record.slice(time.length + 1).replaceAll("\n  ", "\n") }) : record;
}

function formatCall(record: string, asJson: boolean): string {
  const call = parseJson(record);
  if (asJson || !isObject(call)) return record;
  const { time, agent, tool, duration_ms, outcome } = call as unknown as CallRecord;
  return [time, agent ?? "-", tool, `${duration_ms} ms`, outcome].join("  ").replaceAll("\n", " ");
}

/** Reads a log's new records, across rotations. */
class Follower {
  #file?: Deno.FsFile;

  constructor(private readonly path: string) {}

  read(): string[] {
    const isRotated = unlessMissing(() => Deno.statSync(this.path))?.ino !== this.#file?.statSync().ino;
    let text = this.#readToEnd();
    if (isRotated) {
      this.#file?.close();
      this.#file = unlessMissing(() => Deno.openSync(this.path));
      text += this.#readToEnd();
    }
    // A record's later lines are indented.
    return text.trimEnd().split(/\n(?! )/).filter(Boolean);
  }

  #readToEnd(): string {
    if (!this.#file) return "";
    const bytes = new Uint8Array(
      Math.max(0, this.#file.statSync().size - this.#file.seekSync(0, Deno.SeekMode.Current)),
    );
    return decodeText(bytes.subarray(0, this.#file.readSync(bytes) ?? 0));
  }
}

// The floor for an isolated call: one process hands each request to a second, with no SDK, validation or log.
import { spawn } from "node:child_process";
import process from "node:process";

interface Request {
  id?: number;
  params: { arguments?: { text: string; times: number } };
}

if (process.send) {
  process.on("message", ({ id, params }: Request) => {
    const { text = "", times = 0 } = params.arguments ?? {};
    process.send!({ jsonrpc: "2.0", id, result: { content: [{ type: "text", text: text.repeat(times) }] } });
  });
} else {
  const host = spawn(Deno.execPath(), ["run", "-A", "--no-config", import.meta.filename!], {
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  const encoder = new TextEncoder();
  host.on("message", (answer) => Deno.stdout.writeSync(encoder.encode(`${JSON.stringify(answer)}\n`)));
  const decoder = new TextDecoder();
  let unfinished = "";
  for await (const chunk of Deno.stdin.readable) {
    const lines = (unfinished + decoder.decode(chunk, { stream: true })).split("\n");
    unfinished = lines.pop()!;
    for (const line of lines) {
      const request: Request = JSON.parse(line);
      if (request.id) host.send(request);
    }
  }
  host.kill();
}

import { createInterface } from "node:readline";
import { Readable } from "node:stream";

/** A client with no SDK, which sees each answer's own text, and reads only when it is asked to. */
export async function rawSession(box, args = []) {
  const serve = box.spawn(["serve", ...args], { stdin: "piped", stderr: "null" });
  const input = serve.stdin.getWriter();
  box.defer(() => input.close().catch(() => {}));
  const lines = createInterface(Readable.fromWeb(serve.stdout))[Symbol.asyncIterator]();
  let lastId = 0;
  const write = (text) => input.write(new TextEncoder().encode(`{"jsonrpc":"2.0",${text}}\n`));
  const send = (method, params) => write(`"id":${++lastId},"method":"${method}","params":${params}`);
  async function answer() {
    for (;;) {
      const { value } = await lines.next();
      if (JSON.parse(value).id === lastId) return value;
    }
  }
  await send(
    "initialize",
    `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}`,
  );
  await answer();
  await write(`"method":"notifications/initialized"`);
  const begin = (name, args = "{}") => send("tools/call", `{"name":"${name}","arguments":${args}}`);
  return { pid: serve.pid, begin, call: (name, args) => begin(name, args).then(answer) };
}

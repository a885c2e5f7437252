// The TypeBox form, for bounds that a signature cannot express. It also shows progress and cancellation.
import { setTimeout as pause } from "node:timers/promises";
import { mcpTool, Type } from "mcp_sdk";

export const waitForPort = mcpTool({
  name: "Wait for a port",
  description: "Wait until a local server accepts connections. Use it after starting one, instead of sleeping.",
  readOnly: true,
  input: Type.Object({
    port: Type.Integer({ minimum: 1, maximum: 65535 }),
    seconds: Type.Optional(Type.Number({ minimum: 0, maximum: 600, default: 30, description: "When to give up." })),
  }),
}, async ({ port, seconds = 30 }, { signal, progress }): Promise<string> => {
  const began = Date.now();
  for (;;) {
    const connection = await Deno.connect({ hostname: "localhost", port }).catch(() => undefined);
    connection?.close();
    if (connection) return `Port ${port} is open.`;
    const waited = (Date.now() - began) / 1000;
    if (waited >= seconds) throw new Error(`Nothing listened on port ${port} within ${seconds} s.`);
    progress(waited, seconds);
    await pause(250, undefined, { signal });
  }
});

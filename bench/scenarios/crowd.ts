import { setTimeout as pause } from "node:timers/promises";
import { LIMITS } from "../../src/base/limits.ts";
import { Connection } from "../connection.ts";
import { emptyProcess, interleave } from "../measure.ts";
import { descendantsOf, privateMegabytes } from "../processes.ts";
import { Product } from "../product.ts";
import { heading, showSamples, showTarget, showValue } from "../report.ts";
import { ARGUMENTS, idOf, range } from "../tools.ts";
import { saveToNotice } from "./saves.ts";

export async function crowd(root: string): Promise<void> {
  await using product = await Product.withTools(root, 200);
  await using stack = new AsyncDisposableStack();
  const clients: Connection[] = [];
  for (const _ of range(20)) clients.push(stack.use(await Connection.open(product.server)));
  for (const client of clients) await client.list();

  heading("Save until the last of 20 clients is notified");
  const series = await interleave({ rounds: 21 }, {
    "E": emptyProcess(root),
    "mcp-discovery": saveToNotice(product, clients),
  });
  showSamples(series);
  showTarget("in E", series["mcp-discovery"].p50 / series.E.p50, "at most", 5);

  heading("One client calls 50 different files");
  const [client] = clients;
  const hostsMemory = (): number => privateMegabytes(...descendantsOf(product.hubPid()!));
  await pause(2000);
  const spare = hostsMemory();
  const hostsBesideSpare = (): Promise<number> => pause(2000).then(() => hostsMemory() - spare);
  await client.call(idOf(0), ARGUMENTS);
  const one = await hostsBesideSpare();
  for (const index of range(49, 1)) await client.call(idOf(index), ARGUMENTS);
  const all = await hostsBesideSpare();
  showValue("one host", one, "MB");
  showValue("all its hosts, afterwards", all, "MB");
  showTarget("in hosts", Math.round(all / one), "at most", LIMITS.idleHosts);
}

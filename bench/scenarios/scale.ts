import { setTimeout as pause } from "node:timers/promises";
import { Connection } from "../connection.ts";
import { interleave, spawnToList } from "../measure.ts";
import { cpuMilliseconds, privateMegabytes } from "../processes.ts";
import { Product } from "../product.ts";
import { heading, showSamples, showTarget, showValue } from "../report.ts";
import { range } from "../tools.ts";
import { SETTLE_MS } from "./idle.ts";
import { saveMany } from "./indexing.ts";
import { saveToNotice } from "./saves.ts";

const COUNTS = [200, 2000, 10_000];
const CPU_SAVES = 30;

function showGrowth(label: string, unit: string, values: number[]): void {
  values.forEach((value, index) => showValue(`${label}, ${COUNTS[index]} files`, value, unit));
  const growth = [1, 2].map((index) => values[index] / values[index - 1] / (COUNTS[index] / COUNTS[index - 1]));
  showTarget("its steepest growth, of the count's", Math.max(...growth), "at most", 1);
}

export async function scale(root: string): Promise<void> {
  heading("More files");
  await using stack = new AsyncDisposableStack();
  const products: Product[] = [];
  const indexing: number[] = [];
  for (const count of COUNTS) {
    products.push(stack.use(await Product.withTools(root, 1)));
    indexing.push(await saveMany(products.at(-1)!, range(count - 1, 1)));
  }
  showGrowth("indexing", "ms", indexing);

  await pause(SETTLE_MS);
  const daemons = await Promise.all(products.map((product) => product.daemonPid()));
  showGrowth("idle daemon", "MB", daemons.map((pid) => privateMegabytes(pid)));

  const starts = products.map(({ server }, index) => [COUNTS[index], spawnToList(server, COUNTS[index])]);
  const started = await interleave({ rounds: 7 }, Object.fromEntries(starts));
  showGrowth("spawn to list", "ms", Object.values(started).map(({ p50 }) => p50));

  const clients: Connection[] = [];
  for (const { server } of products) clients.push(stack.use(await Connection.open(server)));
  for (const client of clients) await client.list();
  showGrowth("hub", "MB", products.map((product) => privateMegabytes(product.hubPid()!)));

  const [small, medium, large] = products.map((product, index) => saveToNotice(product, [clients[index]]));
  const saves = await interleave({ rounds: 21, warmUp: 3 }, {
    "one save, 200 files": small,
    "one save, 2000 files": medium,
    "one save, 10000 files": large,
  });
  showSamples(saves);
  showTarget("2000, of 200's", saves["one save, 2000 files"].p50 / saves["one save, 200 files"].p50, "at most", 2);
  showTarget("10000, of 200's", saves["one save, 10000 files"].p50 / saves["one save, 200 files"].p50, "at most", 3);

  // With no list in between, and long enough to take in the scans that follow saves.
  for (const [index, product] of products.entries()) {
    const daemon = await product.daemonPid();
    const before = cpuMilliseconds(daemon);
    for (const edition of range(CPU_SAVES, 1_000_000)) {
      product.saveTool(0, edition);
      await clients[index].nextChange();
      await pause(300);
    }
    const label = `daemon CPU for a save, ${COUNTS[index]} files`;
    showValue(label, (cpuMilliseconds(daemon) - before) / CPU_SAVES, "ms");
  }
}

import { setTimeout as pause } from "node:timers/promises";
import { Connection } from "../connection.ts";
import { emptyProcess, interleave, milliseconds, type Probe } from "../measure.ts";
import { type Editable, fastMcpFolder, photonServer } from "../peers.ts";
import { descendantsOf } from "../processes.ts";
import { Product } from "../product.ts";
import { heading, showSamples, showTarget } from "../report.ts";
import { descriptionOf } from "../tools.ts";

let lastEdition = 0;

/** From a save until all the clients have been told. A server that tells nobody is asked for its list instead. */
export function saveToNotice(files: Editable, clients: Connection[], { notifies = true } = {}): Probe {
  return async () => {
    const edition = ++lastEdition;
    const isListed = async (): Promise<boolean> =>
      (await clients[0].list()).some(({ description }) => description?.includes(descriptionOf(0, edition)));
    const elapsed = await milliseconds(async () => {
      files.saveTool(0, edition);
      if (notifies) await Promise.all(clients.map((client) => client.nextChange()));
      else while (!await isListed());
    });
    if (!await isListed()) throw new Error("The notification came before the change");
    // Work that follows a notification must not fall on the next probe.
    await pause(100);
    return elapsed;
  };
}

/** Waits until the daemon has let its indexers go, and then given its spare memory back. */
export async function untilIdle(daemonPid: number): Promise<void> {
  while (descendantsOf(daemonPid).length > 0) await pause(250);
  await pause(3000);
}

export async function saves(root: string): Promise<void> {
  await using product = await Product.withTools(root, 200);
  await using pythonProduct = await Product.withTools(root, 200, "py");
  const [photonFiles, fastMcpFiles] = [photonServer(root, 200), fastMcpFolder(root, 200)];
  await using typeScript = await Connection.open(product.server);
  await using python = await Connection.open(pythonProduct.server);
  await using photon = await Connection.open(photonFiles.server);
  await using fastMcp = await Connection.open(fastMcpFiles.server);
  for (const connection of [typeScript, python, photon, fastMcp]) await connection.list();

  heading("Save to notification, while editing");
  const editing = await interleave({ rounds: 15 }, {
    "E": emptyProcess(root),
    "mcp-discovery, TypeScript": saveToNotice(product, [typeScript]),
    "mcp-discovery, Python": saveToNotice(pythonProduct, [python]),
    "Photon": saveToNotice(photonFiles, [photon]),
    "FastMCP, folder (to the next list)": saveToNotice(fastMcpFiles, [fastMcp], { notifies: false }),
  });
  showSamples(editing);
  showTarget("TypeScript, in E", editing["mcp-discovery, TypeScript"].p50 / editing.E.p50, "at most", 1);
  showTarget("Python, in ms", editing["mcp-discovery, Python"].p50, "at most", 100);

  heading("Save to notification, after a long idle");
  const [daemonPid, pythonDaemonPid] = [await product.daemonPid(), await pythonProduct.daemonPid()];
  const rested = await interleave({ rounds: 5, warmUp: 0 }, {
    "mcp-discovery, TypeScript": () => untilIdle(daemonPid).then(saveToNotice(product, [typeScript])),
    "mcp-discovery, Python": () => untilIdle(pythonDaemonPid).then(saveToNotice(pythonProduct, [python])),
    "E": emptyProcess(root),
  });
  showSamples(rested);
  showTarget("TypeScript, in E", rested["mcp-discovery, TypeScript"].p50 / rested.E.p50, "at most", 5);
  showTarget("Python, in ms", rested["mcp-discovery, Python"].p50, "at most", 100);
}

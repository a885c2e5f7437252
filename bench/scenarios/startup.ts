import { Connection } from "../connection.ts";
import { interleave, spawnToList } from "../measure.ts";
import { fastMcpFolder, fastMcpServer, photonServer, sdkServer } from "../peers.ts";
import { Product } from "../product.ts";
import { heading, showSamples, showTarget } from "../report.ts";

export async function startup(root: string): Promise<void> {
  heading("Spawn to complete tools/list, 200 tools");
  await using product = await Product.withTools(root, 200);
  await using cold = await Product.withTools(root, 200);
  // One session keeps the hub running, as another agent's would.
  await using _other = await Connection.open(product.server);
  const series = await interleave({ rounds: 11 }, {
    "mcp-discovery": spawnToList(product.server, 200),
    "mcp-discovery, starting the hub": () => cold.endHub().then(spawnToList(cold.server, 200)),
    "mcp-discovery, standalone": spawnToList(product.launch("serve", "--standalone"), 200),
    "SDK on Node": spawnToList(sdkServer(root, 200), 200),
    "FastMCP": spawnToList(fastMcpServer(root, 200), 200),
    "FastMCP, folder": spawnToList(fastMcpFolder(root, 200).server, 200),
    "Photon": spawnToList(photonServer(root, 200).server, 200),
  });
  showSamples(series);
  const ofSdk = (name: keyof typeof series): number => series[name].p50 / series["SDK on Node"].p50;
  showTarget("with a hub running, of the SDK's", ofSdk("mcp-discovery"), "at most", 0.15);
  showTarget("starting the hub, of the SDK's", ofSdk("mcp-discovery, starting the hub"), "at most", 0.7);
}

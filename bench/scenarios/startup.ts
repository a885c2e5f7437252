import { interleave, spawnToList } from "../measure.ts";
import { fastMcpFolder, fastMcpServer, photonServer, sdkServer } from "../peers.ts";
import { Product } from "../product.ts";
import { heading, showSamples, showTarget } from "../report.ts";

export async function startup(root: string): Promise<void> {
  heading("Spawn to complete tools/list, 200 tools");
  await using product = await Product.withTools(root, 200);
  const series = await interleave({ rounds: 11 }, {
    "mcp-discovery": spawnToList(product.server, 200),
    "SDK on Node": spawnToList(sdkServer(root, 200), 200),
    "FastMCP": spawnToList(fastMcpServer(root, 200), 200),
    "FastMCP, folder": spawnToList(fastMcpFolder(root, 200).server, 200),
    "Photon": spawnToList(photonServer(root, 200).server, 200),
  });
  showSamples(series);
  showTarget("of the SDK's", series["mcp-discovery"].p50 / series["SDK on Node"].p50, "at most", 0.4);
}

import { sharedMemory } from "../../ffi/shared_memory.ts";
import { Frame } from "../../src/catalog/frame.ts";
import { currentSegmentName } from "../../src/catalog/locations.ts";
import { CatalogReader } from "../../src/catalog/reader.ts";
import { Home } from "../../src/home/home.ts";
import { interleave, milliseconds, type Probe } from "../measure.ts";
import { Product } from "../product.ts";
import { heading, showSamples, showTarget } from "../report.ts";
import { commandOf } from "../user.ts";

const HTTP_SERVER = `
const list = Deno.readFileSync("list");
Deno.serve({ hostname: "127.0.0.1", port: 0, onListen: ({ port }) => console.log("%d", port) }, () => new Response(list));`;

/** One action is too quick for the clock, so this gives the mean of several, in microseconds. */
function meanOf(count: number, action: () => unknown): Probe {
  return async () => {
    const elapsed = await milliseconds(() => {
      for (let done = 0; done < count; done++) if (!action()) throw new Error("There is no list");
    });
    return 1000 * elapsed / count;
  };
}

export async function reader(root: string): Promise<void> {
  heading("Reading the list of 200 tools");
  await using product = await Product.withTools(root, 200);
  const home = new Home(product.home);
  const catalog = new CatalogReader(home);
  const segment = sharedMemory().open(currentSegmentName(home)!);
  const frame = new Frame(segment.memory);

  const { user } = product;
  Deno.writeFileSync(`${user.home}/list`, frame.read()!.payload);
  const launch = user.launch(Deno.execPath(), "run", "-A", "--no-config", user.save("http.js", HTTP_SERVER));
  await using server = commandOf(launch, { stdout: "piped" }).spawn();
  const port = parseInt(new TextDecoder().decode((await server.stdout.getReader().read()).value));

  const series = await interleave({ rounds: 100, warmUp: 20, burst: 10 }, {
    "version check": meanOf(1000, () => catalog.current().version),
    "copy, with its checksum": meanOf(5, () => frame.read()),
    "the same bytes by loopback HTTP": async () =>
      1000 * await milliseconds(async () => (await fetch(`http://127.0.0.1:${port}`)).bytes()),
  });
  showSamples(series, "µs");
  const http = series["the same bytes by loopback HTTP"].p50;
  showTarget("version check, times faster", http / series["version check"].p50, "at least", 100);
  showTarget("copy, times faster", http / series["copy, with its checksum"].p50, "at least", 10);
  segment.close();
  catalog.close();
}

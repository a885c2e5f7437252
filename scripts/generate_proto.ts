// Regenerates proto/generated. With --check, fails if the committed code is out of date instead.
import { join } from "node:path";

const BUF = "npm:@bufbuild/buf@1.76.0/buf";
const PLUGIN = "npm:@bufbuild/protoc-gen-es@2.17.0";
const protoDir = join(import.meta.dirname!, "..", "proto");
const committedDir = join(protoDir, "generated");

async function generate(out: string): Promise<void> {
  const run = ["run", "-A", "--quiet", "--no-config", "--no-lock", "--node-modules-dir=none"];
  const plugins = [{ local: [Deno.execPath(), ...run, PLUGIN], out, opt: ["target=ts"] }];
  const args = [...run, BUF, "generate", "--template", JSON.stringify({ version: "v2", plugins })];
  const { success } = await new Deno.Command(Deno.execPath(), { args, cwd: protoDir }).spawn().status;
  if (!success) throw new Error("buf could not generate the protobuf code");
}

if (Deno.args.includes("--check")) {
  const freshDir = await Deno.makeTempDir();
  await generate(freshDir);
  const read = (dir: string, name: string): string => Deno.readTextFileSync(join(dir, name));
  const stale = [...Deno.readDirSync(freshDir)].filter(({ name }) => read(freshDir, name) !== read(committedDir, name));
  await Deno.remove(freshDir, { recursive: true });
  for (const { name } of stale) console.error(`proto/generated/${name} is out of date. Run: deno task proto`);
  Deno.exit(stale.length > 0 ? 1 : 0);
}
await generate(committedDir);

// Gets hold of the servers that a file makes, so as to put one on the standard streams where the file does not.
import { pathToFileURL } from "node:url";
import { importWithHook } from "../load_hook.ts";
import type { ServerPlan } from "./plan.ts";

export interface Watch {
  /** Serves the last server that the file has made. Undefined until it has made one. */
  serveLast?: () => Promise<void>;
}

interface Server {
  connect(transport: unknown): Promise<void>;
  close(): Promise<void>;
  setRequestHandler(...args: unknown[]): unknown;
}

interface OfficialSdk {
  Server: { prototype: Server };
  StdioServerTransport: new () => unknown;
}

interface FastMcp {
  start(options: { transportType: "stdio" }): Promise<void>;
  addTool(...args: unknown[]): unknown;
}

export async function watchFramework({ importer, specifiers }: ServerPlan["framework"]): Promise<Watch> {
  const exports = Object.assign({}, ...await importAs(importer, specifiers));
  return exports.FastMCP ? watchFastMcp(exports.FastMCP.prototype) : watchOfficialSdk(exports);
}

/** It must be the file's own copy, and a package is found from the place of its importer. */
async function importAs(importer: string, specifiers: string[]): Promise<object[]> {
  const standIn = `${pathToFileURL(importer).href}?framework`;
  const source = "export const load = (specifier) => import(specifier);";
  const { load } = await importWithHook(
    standIn,
    (url, context, next) => url === standIn ? { source, format: "module", shortCircuit: true } : next(url, context),
  );
  return await Promise.all(specifiers.map(load as (specifier: string) => Promise<object>));
}

/** Each server sets its first handlers as it is constructed. */
function watchOfficialSdk({ Server: { prototype }, StdioServerTransport }: OfficialSdk): Watch {
  const watch: Watch = {};
  const { setRequestHandler } = prototype;
  prototype.setRequestHandler = function (...args): unknown {
    // It can have only one transport.
    watch.serveLast = () => this.close().then(() => this.connect(new StdioServerTransport()));
    return setRequestHandler.apply(this, args);
  };
  return watch;
}

function watchFastMcp(prototype: FastMcp): Watch {
  const watch: Watch = {};
  const { start, addTool } = prototype;
  prototype.start = function (): Promise<void> {
    return start.call(this, { transportType: "stdio" });
  };
  prototype.addTool = function (...args): unknown {
    watch.serveLast = () => this.start({ transportType: "stdio" });
    return addTool.apply(this, args);
  };
  return watch;
}

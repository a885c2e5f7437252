import { Toolbox } from "../../session/toolbox.ts";
import { findUv } from "../../runtimes/python/dependencies.ts";
import { findPython, INSTALL_PYTHON, OLDEST_PYTHON } from "../../runtimes/python/interpreter.ts";
import { type DoctorContext, ok, type Verdict, warning } from "./check.ts";

/** Only ever a warning: a file may have a Python of its own, and one that has none is a problem already. */
export async function checkPython({ daemon }: DoctorContext): Promise<Verdict> {
  const environment = new Toolbox(daemon, {}).environment();
  const python = await findPython(environment);
  const uv = findUv(environment) ? "with uv" : "without uv";
  if (python?.isSupported) return ok(`${python.version} at ${python.path}, ${uv}`);
  const lack = python ? `${python.version} at ${python.path} is older than ${OLDEST_PYTHON}` : "Not found";
  const isNeeded = daemon.catalog().sources.some(({ runtime, broken }) => runtime === "python" && broken);
  return isNeeded ? warning(lack, INSTALL_PYTHON) : ok(`${lack}, and no tool needs it`);
}

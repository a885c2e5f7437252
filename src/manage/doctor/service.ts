import { Service } from "../../service/service.ts";
import { type DoctorContext, ok, ownCommand, type Verdict, warning } from "./check.ts";

/** Agents do without the service, so nothing here is a failure. */
export async function checkService({ home, daemon }: DoctorContext): Promise<Verdict> {
  const service = new Service(daemon);
  const status = await service.status();
  if (!status) return ok("None is installed");
  const install = ownCommand(home, "service", "install");
  if (service.isStale()) return warning(`${status.file} was written by another release or installation`, install);
  if (status.active) return ok(`${status.name} is active`);
  const obstacle = await service.obstacle();
  if (obstacle) return warning(`${status.name} is installed. ${obstacle}`);
  return warning(`${status.name} is installed, but not active`, install);
}

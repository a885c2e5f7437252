import { attempt } from "../../base/files.ts";
import { messageOf } from "../../base/problem.ts";
import { hang, plural } from "../../base/text.ts";
import { DaemonClient } from "../../daemon/client.ts";
import { homeExposures, isExposure } from "../../home/ownership.ts";
import { emptyState, readState } from "../../home/state.ts";
import { type Command, JSON_OPTION } from "../command.ts";
import { type DoctorContext, failed, ownCommand, type Verdict } from "../doctor/check.ts";
import { CHECKS } from "../doctor/checks.ts";
import { formatTable, print, printJson } from "../output.ts";

type Finding = Verdict & { check: string };

export const command: Command<{ json?: boolean }> = {
  summary: "Check the whole chain, agent by agent, and say how to mend what fails",
  details: "It starts the daemon if need be, and launches each agent's entry as that agent would. " +
    "Exits with 1 if a check fails.",
  options: [JSON_OPTION],
  async run({ home, options }) {
    // Nothing is started from a home that others can write to, so no other check could run.
    const isRefused = homeExposures(home).some(isExposure);
    if (!isRefused) home.create();
    const state = attempt(() => readState(home)) ?? emptyState();
    const checks = isRefused ? { folders: CHECKS.folders } : CHECKS;
    const findings = await examine(checks, { home, state, daemon: new DaemonClient(home) });
    const failures = findings.filter(({ status }) => status === "failed").length;
    if (options.json) {
      const results = findings.map(({ check, agent = null, status, detail, fix = null }) => (
        { check, agent, status, detail, fix }
      ));
      printJson({ ok: failures === 0, checks: results });
    } else print(report(findings, failures));
    return failures > 0 ? 1 : 0;
  },
};

async function examine(checks: typeof CHECKS, context: DoctorContext): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [check, run] of Object.entries(checks)) {
    try {
      findings.push(...[await run(context)].flat().map((verdict) => ({ check, ...verdict })));
    } catch (error) {
      findings.push({ check, ...failed(messageOf(error), ownCommand(context.home, "logs")) });
    }
  }
  return findings;
}

function report(findings: Finding[], failures: number): string {
  const word = ({ status }: Finding): string => status === "failed" ? "FAILED" : status;
  const general = findings.filter(({ agent }) => !agent)
    .map((finding) => [finding.check, word(finding), finding.detail.split("\n")[0]]);

  const ofAgents = findings.filter(({ agent }) => agent);
  const columns = [...new Set(ofAgents.map(({ check }) => check))];
  const cell = (finding?: Finding): string => {
    if (!finding) return "-";
    const hasFigure = finding.check === "tokens" || (finding.check === "launch" && finding.status === "ok");
    return hasFigure ? `${word(finding)}, ${finding.detail.split("\n")[0]}` : word(finding);
  };
  const rows = [...Map.groupBy(ofAgents, ({ agent }) => agent!)]
    .map(([agent, own]) => [agent, ...columns.map((column) => cell(own.find(({ check }) => check === column)))]);

  const advice = findings.filter(({ status }) => status !== "ok").map((finding) => {
    const subject = [finding.agent, finding.check].filter(Boolean).join(" ");
    return `${word(finding)} ${subject}: ${hang(finding.detail, "  ")}${finding.fix ? `\n  Run: ${finding.fix}` : ""}`;
  });
  const closing = failures > 0 ? `${plural(failures, "check")} failed.` : "No check failed.";
  return [
    formatTable(general),
    ...rows.length > 0 ? [formatTable([["agent", ...columns], ...rows])] : [],
    ...advice,
    closing,
  ]
    .join("\n\n");
}

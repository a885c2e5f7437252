// The routes that change something. Each does what a command does.
import { isDeepStrictEqual } from "node:util";
import type { HashedFile } from "../base/file_hashes.ts";
import { matcher } from "../base/glob.ts";
import { isSameJson } from "../base/json.ts";
import { UserError } from "../base/problem.ts";
import { cannotStart, type DaemonClient } from "../daemon/client/client.ts";
import { SHARE_KINDS, type ShareKind } from "../home/selection.ts";
import { killSilentHubs } from "../hub/control.ts";
import { examine } from "../manage/doctor/examine.ts";
import { itemsAgainst, withId } from "../manage/sharing/item_rows.ts";
import { planSwitch } from "../manage/sharing/switch_sharing.ts";
import { setAsking } from "../manage/tools/ask_switch.ts";
import { createTool, idForTool, NAMING_RULE } from "../manage/tools/new_tool.ts";
import { addPatterns, pinsOf, removePatterns } from "../manage/tools/pattern_lists.ts";
import { disableTools, enableTools } from "../manage/tools/tool_switches.ts";
import { approve } from "../manage/trust/approvals.ts";
import { trustProject, untrustProject } from "../manage/trust/trust.ts";
import { previewTrust, type TrustPreview } from "../manage/trust/trust_preview.ts";
import { Toolbox } from "../session/toolbox.ts";
import { applyPlan, projectAt, projectIn, throwAny } from "./applying.ts";
import { type PlanName, planOf } from "./plans.ts";
import type { InFolder } from "./protocol.ts";
import { bringIntoUse } from "./server_routes.ts";

type Named = InFolder & { name: string };

/** With no agent, it is for all. */
type Switch = Named & { agent?: string; isOn: boolean };

// deno-lint-ignore explicit-function-return-type explicit-module-boundary-types
export function actionsFor(daemon: DaemonClient) {
  const { home } = daemon;

  const toolboxIn = (cwd: string | undefined): Toolbox => new Toolbox(daemon, { cwd });
  return {
    doctor: ({ folder }: InFolder) => examine(daemon, folder),
    async start() {
      if (!await daemon.start()) throw new UserError(cannotStart(home));
    },
    async replaceSilentHubs() {
      await killSilentHubs(home);
    },
    async apply({ name, shown }: { name: PlanName; shown: string[] }) {
      const plan = await planOf(home, name);
      if (!isDeepStrictEqual(plan.actions.map(({ description }) => description), shown)) {
        throw new UserError("The plan has changed since it was shown, so nothing was done. Look at it again.");
      }
      await applyPlan(daemon, plan);
    },

    async newTool({ name, ending, folder }: Named & { ending: "ts" | "py" | "sh" }) {
      const id = idForTool(name);
      if (!id) throw new UserError(`"${name}" cannot be a tool's name. ${NAMING_RULE}`);
      const list = toolboxIn(projectIn(home, folder)?.root).daemon;
      createTool(daemon, id, ending, list.project && list);
      await list.refresh();
      return id;
    },
    async switchTool({ name, agent, isOn, folder }: Switch) {
      if (!isOn) return void await disableTools(toolboxIn(folder), [name], agent);
      const [refusal] = (await enableTools(toolboxIn(folder), [name], agent)).refusals;
      if (refusal) throw new UserError(refusal);
    },
    pin({ name, agent, isOn }: Switch) {
      if (isOn) return addPatterns(home, "pinned_tools", [name], agent);
      const removed = removePatterns(home, "pinned_tools", [name], agent);
      const wider = pinsOf(home, agent).find((entry) => matcher([entry])(name));
      if (wider) throw new UserError(`${name} is still pinned by "${wider}" in ${home.config}.`);
      if (removed.length === 0) throw new UserError(`${name} is pinned by the project's own config.json.`);
    },
    ask({ name, agent, isOn, folder }: Switch) {
      const [refusal] = setAsking(toolboxIn(folder), [name], isOn, agent).refusals;
      if (refusal) throw new UserError(refusal);
    },
    async share({ kind, id, agent, isOn, folder }: Omit<Switch, "name"> & { kind: ShareKind; id: string }) {
      const project = projectIn(home, folder);
      const { name, rival, forAll } = withId(await itemsAgainst(home, kind, [], project), id);
      // The settings go by the name, which may have come to mean another since the page was drawn.
      if (rival) throw new UserError(forAll.why!);
      const verb = isOn ? "share" : "unshare";
      await applyPlan(daemon, await planSwitch(home, { verb, kind, patterns: [name], agent, project }));
      if (isOn && SHARE_KINDS[kind].isStarted) await bringIntoUse(daemon, [name], folder);
    },

    async trust({ shown, review }: { shown: TrustPreview; review: boolean }) {
      const project = projectAt(home, shown.root);
      if (!isSameJson(await previewTrust(home, project), shown)) {
        throw new UserError("The project has changed since it was shown, so it was not trusted. Read it again.");
      }
      await trustProject(home, project, { definitions: shown.servers.map(({ hash }) => hash), review });
    },
    async untrust({ root }: { root: string }) {
      const { problems } = untrustProject(home, projectAt(home, root));
      await daemon.refresh();
      throwAny(problems);
    },
    async approve({ folder, ...file }: HashedFile & InFolder) {
      const { changedMeanwhile } = await approve(toolboxIn(folder), [file]);
      if (changedMeanwhile.length > 0) throw new UserError("It has changed since it was shown. Read it again.");
    },
  };
}

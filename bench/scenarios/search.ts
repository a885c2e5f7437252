import { LIMITS } from "../../src/base/limits.ts";
import { answer } from "../../src/search/answer.ts";
import { emptyProcess, interleave, milliseconds } from "../measure.ts";
import { heading, showSamples, showTarget, showValue } from "../report.ts";
import { type LabelledSet, searchableOf } from "../search/labelled_set.ts";
import { range } from "../tools.ts";

const FIRST = 5;

export async function search(root: string, file: string): Promise<void> {
  const { tools, queries }: LabelledSet = JSON.parse(Deno.readTextFileSync(file));
  heading(`Search: ${tools.length} tools, ${queries.length} queries`);
  const scope = { ...searchableOf({ tools }), problems: [], toolsDirs: [] };
  let recall = 0;
  for (const { query, relevant } of queries) {
    const ids = (await answer(query, scope)).tools.slice(0, FIRST).map(({ id }) => id);
    recall += relevant.filter((id) => ids.includes(id)).length / relevant.length / queries.length;
  }
  showTarget(`recall at ${FIRST}`, recall, "at least", 0.62);

  const copies = range(LIMITS.tools).map((index) => {
    const tool = tools[index % tools.length];
    return { ...tool, id: `${tool.id}_${index}` };
  });
  const large = { ...scope, ...searchableOf({ tools: copies }) };
  let asked = 0;
  const ask = (): Promise<number> => milliseconds(() => answer(queries[asked++ % queries.length].query, large));
  let [longestPause, lastTick] = [0, performance.now()];
  const ticker = setInterval(() => {
    longestPause = Math.max(longestPause, performance.now() - lastTick);
    lastTick = performance.now();
  }, 1);
  showValue(`the first query over ${LIMITS.tools}, which indexes them`, await ask(), "ms");
  clearInterval(ticker);
  showValue("the longest wait of other work meanwhile", longestPause, "ms");
  const samples = await interleave({ rounds: 100 }, { "a later query": ask, "E": emptyProcess(root) });
  showSamples(samples);
  showTarget("a later query, in E", samples["a later query"].p50 / samples.E.p50, "at most", 1);
}

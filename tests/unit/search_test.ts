import assert from "node:assert/strict";
import { byteLength } from "../../src/base/text.ts";
import { answer, ANSWER_BYTES } from "../../src/search/answer.ts";
import { byPreference } from "../../src/search/short_list.ts";

const tool = (id, description, { server, properties = {}, lastModified = 0 } = {}) => ({
  id,
  name: id,
  description,
  inputSchema: JSON.stringify({ type: "object", properties }),
  source: server ?? `/tools/tool_${id}.ts`,
  lastModified,
  binding: "",
});
const servers = new Map(["aws", "github", "jira", "地图"].map((name) => [name, name]));
const ask = (query, tools, problems = []) => answer(query, { tools, servers, problems, toolsDirs: [], since: 1000 });
const ids = async (query, tools) => (await ask(query, tools)).tools.map(({ id }) => id);
const many = (server, count, properties) =>
  Array.from(
    { length: count },
    (_, i) => tool(`${server}_thing_${i}`, "Lists things. ".repeat(20), { server, properties }),
  );

const TOOLS = [
  tool("datadog_list_monitor", "List what it is that is monitored in an account, at any time."),
  tool("time_get_current_time", "Get the current time in a zone.", { properties: { ianaTimezone: {} } }),
  tool("jira_list_sprints", "List the sprints of a board.", { server: "jira" }),
  tool("github_create_pull_request", "Propose merging a branch on GitHub.", { server: "github" }),
  tool("zh", "查询指定城市的天气预报"),
  tool("ja", "ファイルを検索して一覧を表示します"),
  tool("ko", "도시의 날씨를 조회합니다"),
  tool("ru", "Отправляет сообщение пользователю"),
  tool("fr", "Créer un résumé"),
  tool("___route", "Plan a way.", { server: "地图" }),
  tool("list", "Nothing much."),
];

Deno.test("search goes by words, their stems and their rarity, in any script", async () => {
  const firsts = {
    "what time is it in Tokyo": "time_get_current_time",
    "merged branches": "github_create_pull_request",
    "timezones": "time_get_current_time",
    "ＴＩＭＥ　ＺＯＮＥ": "time_get_current_time",
    "明天北京天气怎么样": "zh",
    "ファイル検索": "ja",
    "날씨": "ko",
    "отправить сообщения": "ru",
    "resume": "fr",
    "地图": "___route",
    "dog": "datadog_list_monitor",
    " List ": "list",
  };
  for (const [query, id] of Object.entries(firsts)) assert.equal((await ids(query, TOOLS))[0], id, query);
  assert.deepEqual(await ids("open a PR", TOOLS), ["github_create_pull_request"]);
});

Deno.test("a tool saved in this conversation comes before its like, and first in an overview", async () => {
  const tools = [
    tool("count_words", "Count words."),
    tool("tally", "Count the words of a text.", { lastModified: 2e6 }),
  ];
  for (const query of ["text count", ""]) assert.equal((await ids(query, [...TOOLS, ...tools]))[0], "tally");
});

Deno.test("callers who share an index get only their own tools, as they now are", async () => {
  const common = many("aws", 30);
  const lists = [[...common, tool("a", "Secret.")], common, [...common, tool("a", "Plain."), tool("b", "Secret.")]];
  assert.deepEqual(await Promise.all([...lists, ...lists].map((tools) => ids("secret", tools))), [
    ...[["a"], [], ["b"]],
    ...[["a"], [], ["b"]],
  ]);
});

Deno.test("an answer keeps to its budget, with the best few whole and a map when little matches", async () => {
  const properties = { text: { description: "説明".repeat(200) } };
  const tools = [...many("aws", 900, properties), ...many("jira", 3, properties), ...TOOLS.slice(4, 6)];
  const problems = Array.from(
    { length: 200 },
    (_, i) => ({ file: `/tool_broken${i}.ts`, message: "Bad.", hint: "Fix." }),
  );
  const answers = await Promise.all(
    ["list things", "zebra", "", "broken7"].map((query) => ask(query, tools, problems)),
  );
  for (const found of answers) assert.ok(byteLength(JSON.stringify(found)) <= ANSWER_BYTES);

  const [strong, weak, overview, broken] = answers;
  assert.deepEqual([strong.total, strong.map, strong.problems, strong.other_problems], [903, undefined, [], 200]);
  assert.ok(strong.tools.slice(0, 3).every((match) => match.input_schema) && !strong.tools.at(-1).input_schema);
  assert.match(weak.note, /another language/);
  assert.deepEqual(weak.map.map(({ group, count }) => [group, count]), [["aws", 900], ["jira", 3], ["ja", 1], [
    "zh",
    1,
  ]]);
  assert.deepEqual([weak.map[1].prefix, weak.map[1].names], ["jira_", ["thing_0", "thing_1", "thing_2"]]);
  assert.equal(overview.problems.length + overview.other_problems, 200);
  assert.deepEqual(broken.problems, [problems[7]]);

  const huge = tool("huge", "Big.", { properties: { text: { description: "x".repeat(2 * ANSWER_BYTES) } } });
  assert.ok((await ask("huge", [huge])).tools[0].input_schema);
});

Deno.test("places go to pinned tools, own files, the project's, the most used, and then to each server in turn", () => {
  const tools = [...many("aws", 4), ...many("jira", 2), tool("mine", "")];
  const calls = new Map([["aws_thing_2", 1], ["jira_thing_1", 5]]);
  const order = (all, ...own) =>
    byPreference(all, { isPinned: (id) => id === "aws_thing_3", servers, calls, projectSources: new Set(own) })
      .map(({ id }) => id);
  const ours = { ...tool("ours", ""), source: "/project/tool_ours.ts" };
  assert.deepEqual(
    order([...tools, ours], ours.source, tools[0].source),
    ["aws_thing_3", "ours", "mine", "aws_thing_2", "aws_thing_0", "aws_thing_1", "jira_thing_1", "jira_thing_0"],
  );
  assert.deepEqual(
    order(tools),
    ["aws_thing_3", "mine", "jira_thing_1", "aws_thing_2", "aws_thing_0", "jira_thing_0", "aws_thing_1"],
  );
});

Deno.test("the map names once the prefix of a server whose name is not fit for an id", async () => {
  const tools = ["Dev_Tools_click", "Dev_Tools_drag"].map((id) => tool(id, "Acts.", { server: "dev" }));
  const scope = { tools, servers: new Map([["dev", "Dev Tools"]]), problems: [], toolsDirs: [], since: 1000 };
  assert.deepEqual((await answer("zebra", scope)).map, [
    { group: "Dev Tools", count: 2, prefix: "Dev_Tools_", names: ["click", "drag"] },
  ]);
});

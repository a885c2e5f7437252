// What a server asks of its client, and who answers.
import type { JsonObject } from "../base/json.ts";
import { canAsk, type Client, type Exchange, type Question, type Root } from "../runtimes/exchange.ts";

export const ELICIT = "elicitation/create";
export const LIST_ROOTS = "roots/list";
const DECLINED = { action: "decline" };

/** For the questions in a modern server's result, which belong to that request. `roots` is undefined if it gets none. */
export async function answerAll(
  questions: Record<string, Question>,
  exchange: Exchange,
  roots: Root[] | undefined,
): Promise<JsonObject> {
  const { client } = exchange;
  const entries = Object.entries(questions);
  const unserved = entries.find(([, { method }]) => method !== ELICIT && !(method === LIST_ROOTS && roots));
  if (unserved) throw new UnservedQuestion(`The server asks for ${unserved[1].method}, which is not passed on.`);

  const forClient = entries.filter(([, question]) =>
    question.method === ELICIT ? canAsk(client, question) : client.hasRoots
  );
  const given = forClient.length > 0 ? await exchange.ask(Object.fromEntries(forClient)) : {};
  return Object.fromEntries(entries.flatMap(([key, question]) => {
    if (question.method === LIST_ROOTS) return [[key, Object(given[key]).roots?.length ? given[key] : { roots }]];
    // One that the client left out is for the server to ask again.
    return !canAsk(client, question) ? [[key, DECLINED]] : key in given ? [[key, given[key]]] : [];
  }));
}

/** An older server's question names no request. It is declined unless all that may have caused it are one client's. */
export async function answerUnaddressed(params: JsonObject, inFlight: Exchange[], lately: Client[]): Promise<unknown> {
  const exchange = inFlight.at(-1);
  const question = { method: ELICIT, params };
  const isAddressed = exchange &&
    [...inFlight.map(({ client }) => client), ...lately].every((client) => client === exchange.client);
  if (!isAddressed || !canAsk(exchange.client, question)) return DECLINED;
  return (await exchange.ask({ question })).question ?? { action: "cancel" };
}

export class UnservedQuestion extends Error {}

// Turns what a running server lists into a listing.
import { isSpecType } from "@modelcontextprotocol/client";
import { isNestedDeeperThan, isObject, wellFormedJson } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { shorten } from "../../base/text.ts";
import type { Lists } from "../client/fetch_lists.ts";
import type { Redactor } from "../config/secrets.ts";
import type { Startup } from "../startup.ts";
import type { Listing } from "./listings.ts";
import type { Offer, Resource } from "./offer.ts";
import { toListing } from "./tools.ts";

const IS_VALID = { prompts: isSpecType.Prompt, resources: isSpecType.Resource, templates: isSpecType.ResourceTemplate };

export function toWholeListing(startup: Startup, lists: Lists, redactor: Redactor): Listing {
  const { entry, scripts, endpoint, elicitation } = startup;
  return {
    ...toListing(entry.file ? undefined : entry.name, lists.tools, redactor.listing),
    offer: toOffer(lists, redactor.listing),
    scripts,
    isRemote: endpoint.transport !== "stdio",
    isPartial: !(elicitation?.form && elicitation.url),
    expiresAt: lists.ttlMs === undefined ? undefined : Date.now() + lists.ttlMs,
  };
}

/** Leaves out what breaks the protocol's shapes. A client refuses a whole list over one such entry. */
export function toOffer(lists: Lists, redact: (text: string) => string): Offer {
  let room = LIMITS.offerBytes;
  function usable<Entry>(kind: keyof typeof IS_VALID): Entry[] {
    return lists[kind].flatMap((entry) => {
      if (!isObject(entry) || isNestedDeeperThan(LIMITS.jsonDepth, entry) || !IS_VALID[kind](entry)) return [];
      const json = wellFormedJson(entry)!;
      if (json.length > room) return [];
      room -= json.length;
      return [JSON.parse(json, (_key, value) => typeof value === "string" ? redact(value) : value)];
    });
  }
  const { resources, completions } = lists.capabilities;
  const instructions = lists.instructions?.trim();
  return {
    prompts: usable("prompts"),
    templates: usable("templates"),
    // Those are the pages of apps, which no tool of ours has.
    resources: usable<Resource>("resources").filter(({ uri }) => !uri.startsWith("ui://")),
    instructions: instructions ? shorten(redact(instructions), LIMITS.serverInstructionCharacters) : undefined,
    canRead: resources ? true : undefined,
    canSubscribe: Object(resources).subscribe ? true : undefined,
    canComplete: completions ? true : undefined,
  };
}

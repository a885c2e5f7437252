// What a server offers besides tools.
import type { JsonObject } from "../../base/json.ts";

/** Each is the server's own MCP JSON. */
export type Prompt = JsonObject & { name: string };
export type Resource = JsonObject & { name: string; uri: string };
export type ResourceTemplate = JsonObject & { name: string; uriTemplate: string };

export interface Offer {
  prompts: Prompt[];
  resources: Resource[];
  templates: ResourceTemplate[];
  instructions?: string;
  /** It has resources, listed or not. */
  canRead?: boolean;
  canSubscribe?: boolean;
  canComplete?: boolean;
}

export const EMPTY_OFFER: Offer = { prompts: [], resources: [], templates: [] };

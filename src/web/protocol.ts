// How the page talks to `ui`. It posts JSON to /api/NAME, and the answer is lines of JSON: any events, and then a result
// or an error. Hanging up cancels. This is private, and changes with the page.

export type Line = { event: unknown } | { result: unknown } | { error: string };

/** What a route has of its request. */
export interface Reply<Event = never> {
  emit(event: Event): void;
  signal: AbortSignal;
}

/** The root of the project that is chosen in the page. With none, only what is the user's own counts. */
export interface InFolder {
  folder?: string;
}

/** What the page is told to look at again. */
export type Topic = "state" | "logs";

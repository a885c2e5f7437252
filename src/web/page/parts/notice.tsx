// Says what has just been done, above whichever view is shown.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Prose } from "./text.tsx";

const notices = new EventTarget();

/** It stays until it is dismissed, another comes, or the user goes to another view. */
export function notify(...sentences: (string | false | undefined)[]): void {
  notices.dispatchEvent(new CustomEvent("notice", { detail: sentences.filter(Boolean).join(" ") }));
}

export function Notice(): JSX.Element {
  const [text, setText] = useState("");
  useEffect(() => {
    const stop = new AbortController();
    notices.addEventListener("notice", (event) => setText((event as CustomEvent).detail), stop);
    return () => stop.abort();
  }, []);
  return (
    <aside aria-label="What was done" aria-live="polite">
      {text && (
        <div class="done-notice">
          <Prose text={text} />
          <button type="button" class="quiet" onClick={() => setText("")}>Dismiss</button>
        </div>
      )}
    </aside>
  );
}

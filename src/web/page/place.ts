// Where in the page the user is. It is kept in the address, so that Back and reloading work.
import { useEffect, useState } from "preact/hooks";

export interface Place {
  view: string;
  /** What the side panel shows. */
  open?: string;
  /** The side panel has the form for a new one. */
  add?: string;
  /** What the search starts with. */
  find?: string;
}

export function linkTo({ view, ...rest }: Place): string {
  const query = String(new URLSearchParams(Object.entries(rest).filter(([, value]) => value !== undefined)));
  return `#/${view}${query && `?${query}`}`;
}

export function goTo(place: Place): void {
  location.hash = linkTo(place);
}

export function usePlace(): Place {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    addEventListener("hashchange", () => setHash(location.hash));
    setHash(location.hash);
  }, []);
  const [, view = "", query] = /^#\/(\w*)\??(.*)/.exec(hash) ?? [];
  return { ...Object.fromEntries(new URLSearchParams(query)), view };
}

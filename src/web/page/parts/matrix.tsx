// Things against agents, with a switch wherever they meet.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../../base/problem.ts";
import { printable } from "../../../base/text.ts";
import type { Reach, Reaches } from "../../../manage/sharing/reach.ts";
import { announce } from "../api.ts";
import { type AgentStatus, useSurroundings } from "../hooks.ts";
import { here, linkTo } from "../place.ts";
import { Failure, Name, Prose } from "./text.tsx";

/** More are drawn as the user scrolls. */
const ROWS_AT_ONCE = 30;
const WORDS: Record<Reach["state"], string> = {
  on: "On",
  failing: "On, but not working",
  searched: "By search",
  off: "Off",
  own: "Has its own",
  barred: "Not available",
};
const MOVES: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

export interface Entry extends Reaches {
  id: string;
  /** Its name, and whose it is if another has that name too. */
  label: string;
  /** With no agent, it is for all. */
  turn(isOn: boolean, agent?: string): Promise<unknown>;
}

export interface Row extends Entry {
  summary: string;
  tags?: ComponentChildren;
  /** One for each of `headings`. */
  cells: ComponentChildren[];
}

export function Matrix<T>(
  { noun, headings, items, search, rowOf, open }: {
    noun: string;
    headings: string[];
    items: T[];
    /** When this changes, the list starts from its top again. */
    search: string;
    rowOf(item: T): Row;
    open?: string;
  },
): JSX.Element {
  const { connected } = useSurroundings();
  const [drawn, setDrawn] = useState({ search, most: ROWS_AT_ONCE });
  const most = drawn.search === search ? drawn.most : ROWS_AT_ONCE;
  const end = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const observer = new IntersectionObserver(([{ isIntersecting }]) => {
      if (isIntersecting && most < items.length) setDrawn({ search, most: most + ROWS_AT_ONCE });
    });
    observer.observe(end.current!);
    return () => observer.disconnect();
  }, [search, most, items.length]);
  useEffect(() => void end.current!.parentElement!.scrollTo({ top: 0 }), [search]);
  return (
    <div class="scroller">
      <table class="matrix" onKeyDown={moveFocus}>
        <thead>
          <tr>
            <th scope="col" class="subject">{noun}</th>
            {headings.map((heading) => <th key={heading} scope="col" class="extra">{heading}</th>)}
            <th scope="col" class="agent all">All agents</th>
            {connected.map(({ name, title }) => <th key={name} scope="col" class="agent">{title}</th>)}
          </tr>
        </thead>
        <tbody>
          {items.slice(0, most).map(rowOf).map((row) => <MatrixRow key={row.id} row={row} isOpen={row.id === open} />)}
        </tbody>
      </table>
      <div ref={end} class="end" />
    </div>
  );
}

function MatrixRow({ row, isOpen }: { row: Row; isOpen: boolean }): JSX.Element {
  const { connected } = useSurroundings();
  const { switchFor, remark } = useSwitches(row, -1);
  const element = useRef<HTMLTableRowElement>(null);
  useEffect(() => void (isOpen && element.current!.scrollIntoView({ block: "nearest" })), [isOpen]);
  return (
    <>
      <tr ref={element} class={isOpen ? "open" : undefined}>
        <th scope="row" class="subject">
          <div>
            <a href={linkTo(here({ open: row.id }))} aria-current={isOpen || undefined}>
              <Name text={row.label} />
            </a>
            {row.tags}
            <span class="dim">{printable(row.summary)}</span>
          </div>
        </th>
        {row.cells.map((cell, index) => <td key={index} class="extra">{cell}</td>)}
        <td class="agent all">{switchFor()}</td>
        {connected.map((agent) => <td key={agent.name} class="agent">{switchFor(agent)}</td>)}
      </tr>
      {remark && (
        <tr class="remark">
          <td colSpan={row.cells.length + connected.length + 2}>{remark}</td>
        </tr>
      )}
    </>
  );
}

/** One row of the matrix, with its reasons spelled out. */
export function AgentSwitches(
  { entry, extra }: { entry: Entry; extra?(agent?: AgentStatus): ComponentChildren },
): JSX.Element {
  const { connected } = useSurroundings();
  const { switchFor, remark } = useSwitches(entry, 0);
  /** What holds for all is said once. */
  function remarkFor(agent?: AgentStatus): JSX.Element | false {
    const { note, why } = reachOf(entry, agent);
    const said = agent ? [entry.forAll.note, entry.forAll.why] : [];
    const text = [note, why].filter((each) => each && !said.includes(each)).join(" ");
    return text !== "" && (
      <span class="dim">
        <Prose text={text} />
      </span>
    );
  }
  return (
    <>
      <ul class="switches">
        {[undefined, ...connected].map((agent) => (
          <li key={agent?.name ?? ""}>
            {switchFor(agent)}
            <span>{agent?.title ?? "All agents"}</span>
            <span>{extra?.(agent)}</span>
            {remarkFor(agent)}
          </li>
        ))}
      </ul>
      {remark}
    </>
  );
}

export function Legend({ children, without }: { children?: ComponentChildren; without?: Reach["state"] }): JSX.Element {
  const { connected } = useSurroundings();
  return (
    <footer class="legend dim">
      <span class="spacer">
        {children}
        {connected.length === 0 && (
          <>
            . <a href={linkTo({ view: "overview" })}>Connect an agent</a> to see it here.
          </>
        )}
      </span>
      {Object.entries(WORDS).filter(([state]) => state !== without).map(([state, word]) => (
        <span key={state}>
          <i class={`mark ${state}`} />
          {word}
        </span>
      ))}
      <span class="keys">
        <kbd>↑↓←→</kbd> Move <kbd>Space</kbd> Switch
      </span>
    </footer>
  );
}

function reachOf({ forAll, exceptions }: Entry, agent?: AgentStatus): Reach {
  const reach: Reach = agent ? exceptions[agent.name] ?? { state: "on" } : forAll;
  const isInDoubt = agent?.problem && reach.state === "on";
  return isInDoubt ? { ...reach, state: "failing", note: "This agent's config cannot be read." } : reach;
}

/** `remark` says why the last press did nothing. */
function useSwitches(
  entry: Entry,
  tabIndex: number,
): { switchFor(agent?: AgentStatus): JSX.Element; remark?: JSX.Element } {
  const [remark, setRemark] = useState<JSX.Element>();
  const [busy, setBusy] = useState<string[]>([]);
  function switchFor(agent?: AgentStatus): JSX.Element {
    const { state, why, note } = reachOf(entry, agent);
    const [key, whom] = [agent?.name ?? "", agent?.title ?? "all agents"];
    async function press(): Promise<void> {
      const text = why && remark?.key !== key && `${agent ? `${whom}: ` : ""}${why}`;
      setRemark(
        text
          ? (
            <p key={key} role="status">
              <Prose text={text} />
            </p>
          )
          : undefined,
      );
      if (why || busy.includes(key)) return;
      setBusy((keys) => [...keys, key]);
      await entry.turn(state === "off", agent?.name).catch((error) => setRemark(<Failure error={messageOf(error)} />));
      setBusy((keys) => keys.filter((each) => each !== key));
      announce("state");
    }
    return (
      <button
        type="button"
        role="switch"
        class="switch"
        tabIndex={tabIndex}
        aria-label={`${entry.label} for ${whom}`}
        aria-checked={state !== "off" && state !== "barred"}
        aria-busy={busy.includes(key)}
        title={[note, why].join(" ").trim() || `${WORDS[state]} for ${whom}`}
        onClick={press}
      >
        <i class={`mark ${state}`} />
      </button>
    );
  }
  return { switchFor, remark };
}

/** Tab stops only at each row's name. The arrows reach the rest. */
function moveFocus(event: KeyboardEvent): void {
  const move = MOVES[event.key];
  if (!move || event.altKey || event.metaKey) return;
  const rows = [...(event.currentTarget as Element).querySelectorAll("tbody tr:not(.remark)")];
  const stopsIn = (row?: Element): HTMLElement[] => [...row?.querySelectorAll<HTMLElement>("th a, .switch") ?? []];
  const at = rows.findIndex((row) => row.contains(event.target as Node));
  const column = Math.max(0, stopsIn(rows[at]).indexOf(event.target as HTMLElement));
  stopsIn(rows[at + move[0]])[column + move[1]]?.focus();
  event.preventDefault();
}

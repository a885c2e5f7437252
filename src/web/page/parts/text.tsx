// Text in its several forms.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { formatPlace, isError } from "../../../base/problem.ts";
import { printable } from "../../../base/text.ts";
import type { Concern } from "../../../manage/attention.ts";
import type { Excerpt } from "../../../manage/tools/excerpt.ts";
import { useShortPaths } from "../hooks.ts";

/** A browser takes seconds to lay out megabytes of text. */
const LONGEST_AT_FIRST = 50_000;

/** One of our own messages, which have commands in backticks. The user's home is written as ~, unless it `keepsPaths`. */
export function Prose({ text, keepsPaths }: { text: string; keepsPaths?: boolean }): JSX.Element {
  const short = useShortPaths();
  const pieces = printable(keepsPaths ? text : short(text)).replaceAll("\n  ", "\n").split(/`([^`\n]+)`/);
  return <span class="prose">{pieces.map((piece, index) => index % 2 ? <code key={index}>{piece}</code> : piece)}
  </span>;
}

export function Failure({ error }: { error?: string | false }): JSX.Element | null {
  return error
    ? (
      <p class="failure" role="alert">
        <Prose text={error} />
      </p>
    )
    : null;
}

export function Output({ text, isError }: { text: string; isError?: boolean }): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  const isCut = !isWhole && text.length > LONGEST_AT_FIRST;
  return (
    <>
      <pre class={isError ? "output failed" : "output"} tabIndex={0}>
        {printable(isCut ? text.slice(0, LONGEST_AT_FIRST) : text)}
      </pre>
      {isCut && <button type="button" onClick={() => setWhole(true)}>Show all of it</button>}
    </>
  );
}

export function SourceLines({ excerpt: { from, line, lines } }: { excerpt: Excerpt }): JSX.Element {
  return (
    <pre class="output source" tabIndex={0}>
      {lines.map((text, index) => {
        const Line = from + index === line ? "mark" : "span";
        return <Line key={index} data-number={from + index}>{printable(text)}</Line>;
      })}
    </pre>
  );
}

const LINE_KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "dim" };

export function Diff({ text }: { text: string }): JSX.Element {
  return (
    <pre class="diff">
      {text.split("\n").map((line, index) => <span key={index} class={LINE_KINDS[line[0]]}>{line}</span>)}
    </pre>
  );
}

/** False for none, which `Facts` leaves out. */
export function listOf(items: ComponentChildren[]): JSX.Element | false {
  return items.length > 0 && <ul class="plain">{items.map((item, index) => <li key={index}>{item}</li>)}</ul>;
}

/** A long id, which may be broken after any of its words. */
export function Name({ text }: { text: string }): JSX.Element {
  return <>{printable(text).split(/(?<=_)/).flatMap((word, index) => [index > 0 && <wbr key={index} />, word])}</>;
}

/** `children` are buttons that fix it, which stand in for its advice. */
export function ProblemCard({ problem, children }: { problem: Concern; children?: ComponentChildren }): JSX.Element {
  const short = useShortPaths();
  const { message, hint, fix, excerpt } = problem;
  return (
    <div class={`problem ${isError(problem) ? "bad" : "warn"}`}>
      <div>
        <p>
          <Prose text={message} />
        </p>
        {!children && (
          <p class="dim">
            <Prose keepsPaths text={fix && !hint.includes(fix) ? `${hint} \`${fix}\`` : hint} />
          </p>
        )}
        <p class="dim mono">{printable(short(formatPlace(problem)))}</p>
        {excerpt && <SourceLines excerpt={excerpt} />}
      </div>
      {children}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

/** Those with no value are left out. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }): JSX.Element {
  return (
    <dl class="facts">
      {Object.entries(facts).filter(([, value]) => value).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Path({ path }: { path: string }): JSX.Element {
  return <span class="mono">{printable(useShortPaths()(path))}</span>;
}

export function Card(
  { title, aside, children }: { title: string; aside?: ComponentChildren; children?: ComponentChildren },
): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <header class="row spread">
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

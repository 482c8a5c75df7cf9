/** Findings and errors, in plain words. */

import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";

import type { Finding, Problem } from "../server/types";
import { KINDS, plainFinding, plainRemedy, sentence } from "../words/findings";
import { Button } from "./controls";
import { Icon } from "./Icon";

/** The others are folded away, since they ask nothing of the user. */
const URGENT = ["error", "warning", "lost"];

function Entry({ finding }: { finding: Finding }) {
  const { headline, text } = plainFinding(finding);
  return (
    <li>
      {headline && <strong>{headline}</strong>}
      <p>{text}</p>
      {finding.file && <small>{finding.file}</small>}
    </li>
  );
}

export function Findings({ findings }: { findings: Finding[] }) {
  const groups = Object.entries(KINDS).map(([kind, title]) => {
    const own = findings.filter((finding) => finding.kind === kind);
    if (own.length === 0) return null;
    return (
      <details key={kind} class={`findings ${kind}`} open={URGENT.includes(kind)}>
        <summary>
          {title} <span class="count">{own.length}</span>
        </summary>
        <ul>
          {own.map((finding, index) => (
            <Entry key={index} finding={finding} />
          ))}
        </ul>
      </details>
    );
  });
  return <>{groups}</>;
}

/** Failures that may pass without any change. */
const PASSING = ["cancelled", "over-budget", "unreachable", "internal"];

export function Trouble(props: { problem: Problem; retry?: () => void; children?: ComponentChildren }) {
  const { kind, file, place, cause, faults } = props.problem;
  const [isCancelled, remedy] = [kind === "cancelled", plainRemedy(props.problem)];
  const box = useRef<HTMLDivElement>(null);
  // On a small screen it would often lie below the end of its panel.
  useEffect(() => void box.current?.scrollIntoView({ block: "nearest" }), [cause]);
  return (
    <div ref={box} class={isCancelled ? "trouble mild" : "trouble"} role="alert">
      <Icon name="alert" />
      <div>
        {file && !isCancelled && <strong>{[file, place].filter(Boolean).join(", ")}</strong>}
        <p>{sentence(cause)}</p>
        {remedy && <p class="remedy">{remedy}</p>}
        {faults && <Findings findings={faults} />}
        {props.retry && PASSING.includes(kind) && <Button onClick={props.retry}>Try again</Button>}
      </div>
      {props.children}
    </div>
  );
}

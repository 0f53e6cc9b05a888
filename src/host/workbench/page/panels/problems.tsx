import type { VNode } from "preact";
import type { Finding } from "../../../../rules/finding.ts";
import { describeVerdict } from "../../../../rules/hosts/verdict.ts";
import { problems } from "../state/conversation.ts";

export function ProblemCard({ problem }: { problem: Finding }): VNode {
  const { severity, rule, subject, place, cause, fix, hosts, detail } = problem;
  return (
    <div class={`problem ${severity}`}>
      <p class="hint">
        <strong>{severity === "error" ? "Error" : "Warning"}</strong> · {rule} ·{" "}
        {place ? `${place.file}:${place.line}` : subject.name}
      </p>
      <p class="cause">{cause}</p>
      {hosts && <p>Hosts: {describeVerdict(hosts)}.</p>}
      <p>{fix}</p>
      {detail && (
        <details>
          <summary>Where</summary>
          <pre>{detail}</pre>
        </details>
      )}
    </div>
  );
}

export function ProblemsPanel(): VNode {
  return (
    <div class="stack">
      {problems.value.map((problem) => (
        <ProblemCard key={problem.subject.name + problem.cause} problem={problem} />
      ))}
      {problems.value.length === 0 && (
        <p class="hint">No problems. What would break a widget in a real host shows here, with its cause and fix.</p>
      )}
    </div>
  );
}

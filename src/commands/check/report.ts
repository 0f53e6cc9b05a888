import type { Problem } from "../../host/problems.ts";
import type { Finding } from "../../rules/finding.ts";
import type { ProfileName } from "../../rules/hosts/profiles.ts";
import type { Mistake } from "../../rules/shape.ts";

export type Subject = Finding["subject"];

/** What a rule may know beyond what is printed. */
export interface Clues {
  /** Text to look for in the project's sources, best first. */
  needles?: string[];
  /** Findings of one rule and subject that share this count as one. By default it is the cause. */
  group?: string;
  /** Part of the cause that the browser gives when it runs into the same mistake. */
  confirmedBy?: string;
  /** Whether it is sure to happen, which makes it an error when judged by a host that blocks it. */
  isCertain?: boolean;
}

export type CheckMistake = Mistake & Clues;

export interface Place {
  /** Relative to the project. */
  file: string;
  line: number;
}

export interface CheckFinding extends Problem {
  place?: Place;
  /** The views in which the browser saw it, such as "scenario empty, dark". */
  seenIn?: string[];
}

export interface Skip {
  subject: Subject;
  reason: string;
}

/** What `mcp-app check --json` prints. */
export interface Report {
  ok: boolean;
  /** The profile that it was judged by. */
  host: ProfileName;
  errors: number;
  warnings: number;
  findings: CheckFinding[];
  skipped: Skip[];
  checked: { tools: number; widgets: number; calls: number; views: number };
}

const CONFIRMING_RULES = ["csp-violation", "relative-url"];

const keyOf = ({ rule, subject, group, cause }: CheckFinding & Clues): string =>
  JSON.stringify([rule, subject.kind, subject.name, group ?? cause]);

/** Gathers what the checks find, each mistake once. */
export class Collector {
  readonly #findings = new Map<string, CheckFinding & Clues>();
  readonly #skipped = new Map<string, Skip>();
  readonly checked: Report["checked"] = { tools: 0, widgets: 0, calls: 0, views: 0 };

  get findings(): (CheckFinding & Clues)[] {
    return [...this.#findings.values()];
  }

  get skipped(): Skip[] {
    return [...this.#skipped.values()];
  }

  add(findings: Iterable<CheckFinding & Clues>, seenIn?: string): void {
    for (const finding of findings) {
      const known = this.#findings.get(keyOf(finding)) ?? this.#predictionOf(finding);
      if (!known) this.#findings.set(keyOf(finding), finding);
      const kept = known ?? finding;
      if (finding.severity === "error") kept.severity = "error";
      if (seenIn) kept.seenIn = [...new Set([...(kept.seenIn ?? []), seenIn])];
    }
  }

  skip(subject: Subject, reason: string): void {
    this.#skipped.set(JSON.stringify([subject, reason]), { subject, reason });
  }

  #predictionOf({ rule, subject, cause, confirmedBy: ownClue }: CheckFinding & Clues) {
    if (ownClue || !CONFIRMING_RULES.includes(rule)) return undefined;
    return this.findings.find(
      (known) => known.subject.name === subject.name && known.confirmedBy && cause.includes(known.confirmedBy),
    );
  }
}

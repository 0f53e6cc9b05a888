import type { HostVerdict } from "./hosts/verdict.ts";

export interface Subject {
  kind: "tool" | "resource" | "app";
  /** A tool's name or a resource's URI. */
  name: string;
}

export interface Place {
  /** Relative to the project. */
  file: string;
  line: number;
}

/** What a rule knows beyond its words. `check` places and merges findings by these, and doesn't print them. */
interface Clues {
  /** Text that the sources probably hold at the mistake, best first. It stands in for an unknown `place`. */
  mentions?: string[];
  /** Findings of one rule and subject that share this count as one. By default it is the cause. */
  group?: string;
  /** Identifies a load that the browser refused. */
  refusal?: string;
  /** The `refusal` that this mistake in a document will lead to. */
  foretells?: string;
  /** Whether it is sure to happen, which makes it an error when judged by a host that blocks it. */
  isCertain?: boolean;
}

/** Something wrong with an app. An error breaks it in a conforming host; a warning only in some. */
export interface Finding extends Clues {
  /** Stable: users turn rules off by it. */
  rule: string;
  severity: "error" | "warning";
  subject: Subject;
  place?: Place;
  cause: string;
  fix: string;
  /** Where it bites, if hosts differ in that. */
  hosts?: HostVerdict;
  /** The views in which `check` saw it, such as "scenario empty, dark". */
  seenIn?: string[];
  /** The stack, if it happened in a widget's code. */
  detail?: string;
}

/** What a rule gives: a finding whose subject the caller knows. It is an error unless it says otherwise. */
export type Mistake = Omit<Finding, "subject" | "severity"> & Partial<Pick<Finding, "severity">>;

export function about(kind: Subject["kind"], name: string, mistakes: Iterable<Mistake>): Finding[] {
  return [...mistakes].map((mistake) => ({ severity: "error", subject: { kind, name }, ...mistake }));
}

export function formatFinding({ subject, cause, fix, rule }: Finding): string {
  return `${subject.kind} ${subject.name}: ${cause} ${fix} [${rule}]`;
}

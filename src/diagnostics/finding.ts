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

export interface SourceFrame extends Place {
  column: number;
}

/** Returns the frames of a widget's stack that lie in the project's own sources, innermost first. */
export type FrameFinder = (stack: string) => SourceFrame[];

export function formatFrame({ file, line, column }: SourceFrame): string {
  return `${file}:${line}:${column}`;
}

/** What a rule knows beyond its words. `check` places and merges findings by these, and doesn't print them. */
interface FindingHints {
  /** Text that the sources probably hold at the mistake, best first. It stands in for an unknown `place`. */
  sourceText?: string[];
  /** Findings of one rule and subject that share this count as one. By default it is the cause. */
  group?: string;
  /** Identifies a load that the browser or the server refused. */
  failureKey?: string;
  /** The `failureKey` that this mistake will lead to. */
  predictsFailure?: string;
  /** A stack frame. If that is in the project's own sources, the author has dealt with this, and it is no finding. */
  loggedAt?: string;
  /** Whether it is sure to happen, which makes it an error when judged by a host that blocks it. */
  isCertain?: boolean;
}

/** Something wrong with an app. An error breaks it in a conforming host; a warning only in some. */
export interface Finding extends FindingHints {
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

/** A mistake with its place and its stack as the sources have them, if any of it lies there. */
export function placed(mistake: Mistake, frames: SourceFrame[]): Mistake {
  const [first] = frames;
  if (!first) return mistake;
  const detail = frames.map((frame) => `at ${formatFrame(frame)}`).join("\n");
  return { ...mistake, place: { file: first.file, line: first.line }, detail };
}

export function formatFinding({ subject, place, cause, fix, rule }: Finding): string {
  const where = place ? `${place.file}:${place.line}` : `${subject.kind} ${subject.name}`;
  return `${where}: ${cause} ${fix} [${rule}]`;
}

import type { HostVerdict } from "./hosts/verdict.ts";

/** Something wrong with an app. An error breaks it in a conforming host; a warning only in some. */
export interface Finding {
  /** Stable: users turn rules off by it. */
  rule: string;
  severity: "error" | "warning";
  /** A tool's name or a resource's URI. */
  subject: { kind: "tool" | "resource" | "app"; name: string };
  cause: string;
  fix: string;
  /** Where it bites, if hosts differ in that. */
  hosts?: HostVerdict;
}

export function formatFinding({ subject, cause, fix, rule }: Finding): string {
  return `${subject.kind} ${subject.name}: ${cause} ${fix} [${rule}]`;
}

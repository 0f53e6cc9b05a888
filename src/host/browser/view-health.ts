import { cspKeyFor } from "../../rules/csp.ts";
import { PROFILES } from "../../rules/hosts/profiles.ts";
import { declaredSources, lackedFor } from "../../rules/hosts/sandbox.ts";
import { type Diagnosis, diagnose, diagnoseReport, type Violation } from "../problems.ts";
import type { WidgetResource } from "../widget-resource.ts";
import { type Environment, reportProblem } from "./environment.ts";
import type { ProbeReport } from "./sandbox-messages.ts";

/** How long each thing may take before it counts as a problem, by rule. It is withdrawn if the thing comes late. */
const PATIENCE_MS = { "sandbox-unreachable": 15_000, "no-handshake": 4000, "no-size": 4000, "zero-height": 1500 };
const SLOW_LOAD_MS = 15_000;

type Expected = keyof typeof PATIENCE_MS;

/** Turns what a widget's page reports, and what it fails to do in time, into problems. */
export class ViewHealth {
  readonly #host: Environment;
  readonly #resource: WidgetResource;
  readonly #timers = new Map<Expected, ReturnType<typeof setTimeout>>();

  constructor(host: Environment, resource: WidgetResource) {
    this.#host = host;
    this.#resource = resource;
  }

  get isWaiting(): boolean {
    return this.#timers.size > 0;
  }

  readonly report = (diagnosis: Diagnosis): void => {
    reportProblem(this.#host, { kind: "resource", name: this.#resource.uri }, diagnosis);
  };

  /** Calls `overdue` unless `arrived` comes first. A page that is still loading gets longer. */
  expect(rule: Expected, overdue: () => void, { loading = false } = {}): void {
    clearTimeout(this.#timers.get(rule));
    const expire = (): void => {
      this.#timers.delete(rule);
      overdue();
    };
    this.#timers.set(rule, setTimeout(expire, loading ? SLOW_LOAD_MS : PATIENCE_MS[rule]));
  }

  arrived(rule: Expected): void {
    clearTimeout(this.#timers.get(rule));
    this.#timers.delete(rule);
    this.#host.emit({ type: "mended", rule });
  }

  read(report: ProbeReport): void {
    if (report.kind === "loaded") return;
    if (report.kind === "relative-url") {
      this.report(diagnose.relativeUrl(String(report.url)));
      return;
    }
    // That a widget which never connected has no size either goes without saying.
    if (report.kind === "no-handshake") this.stop();
    if (report.kind === "reloaded") this.#host.emit({ type: "mended" });
    if (report.kind === "console" || report.kind === "error") {
      const level = report.kind === "error" ? "error" : String(report.level);
      this.#host.emit({ type: "add", list: "console", item: { level, text: String(report.text) } });
    }
    const diagnosis = (report.kind === "csp" && this.#ignoredEntry(report)) || diagnoseReport(report);
    // The sandbox's long address says nothing about the widget.
    const detail = diagnosis?.detail?.replace(/https?:\/\/[^/\s]+\/sandbox\?[^\s:]*/g, this.#resource.uri);
    if (diagnosis) this.report({ ...diagnosis, detail });
  }

  stop(): void {
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#timers.clear();
  }

  /** Telling the author to add an entry is no help when they have, and this profile drops it. */
  #ignoredEntry(violation: Violation): Diagnosis | undefined {
    const profile = PROFILES[this.#host.settings().profile];
    const key = cspKeyFor(String(violation.directive));
    const host = URL.parse(violation.blocked)?.host;
    if (!key || !host) return undefined;
    for (const entry of declaredSources(this.#resource.meta.csp, key)) {
      const lacked = lackedFor(key, entry, profile);
      const isForHost = host.endsWith(entry.split("/")[2]?.replace("*", "") ?? entry);
      if (lacked && isForHost) return diagnose.ignoredCsp(violation, entry, lacked, profile.label);
    }
    return undefined;
  }
}

import type { Mistake } from "../../rules/finding.ts";
import { PROFILES } from "../../rules/hosts/profiles.ts";
import { droppedEntry } from "../../rules/hosts/sandbox.ts";
import { diagnoseReport, type PageReport } from "../../rules/page-rules.ts";
import { diagnose } from "../../rules/view-rules.ts";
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

  readonly report = (mistake: Mistake): void => {
    reportProblem(this.#host, { kind: "resource", name: this.#resource.uri }, mistake);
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
    // That a widget which never connected has no size either goes without saying.
    if (report.kind === "no-handshake") this.stop();
    if (report.kind === "reloaded") this.#host.emit({ type: "mended" });
    if (report.kind === "console" || report.kind === "error") {
      const level = report.kind === "error" ? "error" : String(report.level);
      this.#host.emit({ type: "add", list: "console", item: { level, text: String(report.text) } });
    }
    const mistake = this.#diagnose(report);
    // The sandbox's long address says nothing about the widget.
    const detail = mistake?.detail?.replace(/https?:\/\/[^/\s]+\/sandbox\?[^\s:]*/g, this.#resource.uri);
    if (mistake) this.report({ ...mistake, detail });
  }

  stop(): void {
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#timers.clear();
  }

  #diagnose(report: PageReport): Mistake | undefined {
    const mistake = diagnoseReport(report);
    if (!mistake || report.kind !== "csp") return mistake;
    const profile = PROFILES[this.#host.settings().profile];
    const dropped = droppedEntry(this.#resource.meta.csp, profile, report.directive, report.blocked);
    return dropped ? diagnose.ignoredCsp(mistake, dropped.entry, dropped.lacked, profile.label) : mistake;
  }
}

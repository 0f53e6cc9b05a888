import { SCRIPT_ORIGIN } from "../../rules/dev-marks.ts";
import { type Mistake, placed, type SourceFrame } from "../../rules/finding.ts";
import { PROFILES } from "../../rules/hosts/profiles.ts";
import { droppedEntry } from "../../rules/hosts/sandbox.ts";
import { diagnoseReport, type PageReport } from "../../rules/page-rules.ts";
import { COLLAPSE_PATIENCE_MS, diagnose } from "../../rules/view-rules.ts";
import type { WidgetResource } from "../widget-resource.ts";
import { type Environment, reportProblem } from "./environment.ts";
import type { ProbeReport } from "./sandbox-messages.ts";

/** How long each thing may take before it counts as a problem, by rule. It is withdrawn if the thing comes late. */
const PATIENCE_MS = {
  "sandbox-unreachable": 15_000,
  "no-handshake": 4000,
  "no-size": 4000,
  "zero-height": COLLAPSE_PATIENCE_MS,
};
const SLOW_LOAD_MS = 15_000;

type Expected = keyof typeof PATIENCE_MS;

/** Turns what a widget's page reports, and what it fails to do in time, into problems. */
export class ViewHealth {
  readonly #host: Environment;
  readonly #resource: WidgetResource;
  readonly #timers = new Map<Expected, ReturnType<typeof setTimeout>>();
  /** By stack, as a widget in a loop throws the same error at each frame. */
  readonly #frames = new Map<string, Promise<SourceFrame[]>>();
  /** Mistakes wait here for their places, and so keep their order. */
  #placing: Promise<void> = Promise.resolve();
  #unplaced = 0;
  /** Counts the widget's reloads. A mistake of an earlier version is no longer news. */
  #version = 0;

  constructor(host: Environment, resource: WidgetResource) {
    this.#host = host;
    this.#resource = resource;
  }

  get isWaiting(): boolean {
    return this.#timers.size > 0 || this.#unplaced > 0;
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
    // That a widget which never connected, or has gone, has no size either goes without saying.
    if (report.kind === "no-handshake" || report.kind === "leaves-page") this.stop();
    if (report.kind === "reloaded") {
      this.#version++;
      this.#host.emit({ type: "mended" });
    }
    if (report.kind === "console" || report.kind === "error") {
      const level = report.kind === "error" ? "error" : String(report.level);
      this.#host.emit({ type: "add", list: "console", item: { level, text: String(report.text) } });
    }
    const mistake = this.#diagnose(report);
    if (!mistake) return;
    const version = this.#version;
    this.#unplaced++;
    this.#placing = this.#placing.then(async () => {
      const found = await this.#place(mistake);
      if (found && version === this.#version) this.report(found);
      this.#unplaced--;
    });
  }

  stop(): void {
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#timers.clear();
  }

  async #place({ unlessFrom, ...mistake }: Mistake): Promise<Mistake | undefined> {
    if ((await this.#framesOf(unlessFrom)).length > 0) return undefined;
    // Neither the probe's own frames nor the sandbox's long address say anything about the widget.
    const detail = mistake.detail
      ?.replace(/^Error\n|.*\/host-probe\.js:.*\n?/g, "")
      .replace(/https?:\/\/[^/\s]+\/sandbox\?[^\s:]*/g, this.#resource.uri);
    return placed({ ...mistake, detail: detail || undefined }, await this.#framesOf(mistake.detail));
  }

  async #framesOf(stack: unknown): Promise<SourceFrame[]> {
    if (typeof stack !== "string" || !stack.includes(SCRIPT_ORIGIN)) return [];
    const frames = this.#frames.get(stack) ?? this.#host.findFrames(stack);
    this.#frames.set(stack, frames);
    return frames;
  }

  #diagnose(report: PageReport): Mistake | undefined {
    // If it is declared, it is this host that withholds it, which was reported at the start.
    if (report.kind === "missing-permission" && this.#resource.meta.permissions?.[report.permission]) return undefined;
    const mistake = diagnoseReport(report);
    if (!mistake || report.kind !== "csp") return mistake;
    const profile = PROFILES[this.#host.settings().profile];
    const dropped = droppedEntry(this.#resource.meta.csp, profile, report.directive, report.blocked);
    return dropped ? diagnose.ignoredCsp(mistake, dropped.entry, dropped.lacked, profile.label) : mistake;
  }
}

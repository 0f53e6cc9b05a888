import { EventEmitter } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { type Finding, formatFinding } from "../rules/finding.ts";
import { resourceUriOf, type WireTool } from "../rules/tool-rules.ts";
import type { Inspection } from "../runtime/inspect.ts";
import type { RuntimeEvent } from "../runtime/runtime-event.ts";
import type { Terminal } from "./terminal.ts";
import { tidyStack } from "./upstream/stacks.ts";
import type { WorkerProcess } from "./upstream/worker-process.ts";

/** Lets the calls that waited for a new version go ahead of its inspection. */
const INSPECTION_DELAY_MS = 20;

export type ListName = keyof Inspection["lists"];

/** What is known of the serving app: its mistakes, and when its lists change. */
export class AppStatus extends EventEmitter<{ "list-changed": [ListName]; inspected: [] }> {
  findings: Finding[] = [];
  /** Those that only a call can show. */
  readonly callFindings = new Map<string, Finding>();
  rules: Record<string, "off"> = {};
  readonly #terminal: Terminal;
  readonly #root: string;
  #lists: Inspection["lists"] | undefined;
  #widgetTools = new Set<string>();
  #asked = 0;
  #answered = 0;

  constructor(root: string, terminal: Terminal) {
    super();
    this.setMaxListeners(0);
    this.#root = root;
    this.#terminal = terminal;
  }

  /** Every version is inspected, however briefly it serves: a client may have listed it. */
  async inspect(worker: WorkerProcess): Promise<void> {
    const turn = ++this.#asked;
    const release = worker.hold();
    // The first lists are what later ones are compared with, so they cannot wait.
    if (this.#lists) await delay(INSPECTION_DELAY_MS);
    const inspection = (await worker.ask({ type: "inspect" }, "inspected"))?.inspection;
    release();
    if (!inspection || turn < this.#answered) return;
    this.#answered = turn;
    this.#accept(inspection);
  }

  opensWidget(name: string): boolean {
    return this.#widgetTools.has(name);
  }

  print(event: RuntimeEvent): void {
    if (event.type === "call")
      this.#terminal.log("call", `${event.tool} ${event.failed ? "failed" : "ok"} in ${Math.round(event.ms)} ms`);
    else if (event.type === "refusal")
      this.#terminal.log("request", `refused with ${event.status}: ${event.reason}`, "warn");
    else if (event.type === "finding") {
      this.callFindings.set(JSON.stringify(event.finding), event.finding);
      this.#printFinding(event.finding);
    } else if (event.type === "error")
      this.#terminal.log(
        event.tool ? `tool ${event.tool}` : "server",
        tidyStack(String(event.error), this.#root),
        "error",
      );
  }

  #printFinding(finding: Finding): void {
    if (this.rules[finding.rule] !== "off")
      this.#terminal.log("app", formatFinding(finding), finding.severity === "error" ? "error" : "warn");
  }

  #accept({ findings: all, lists }: Inspection): void {
    const findings = all.filter(({ rule }) => this.rules[rule] !== "off");
    const before = this.#lists;
    this.#lists = lists;
    const tools: WireTool[] = JSON.parse(lists.tools);
    this.#widgetTools = new Set(tools.filter(resourceUriOf).map(({ name }) => name));
    const hadFindings = this.findings.length > 0;
    const isNews = JSON.stringify(findings) !== JSON.stringify(this.findings);
    this.findings = findings;
    if (isNews) for (const finding of findings) this.#printFinding(finding);
    if (hadFindings && findings.length === 0) this.#terminal.log("app", "has no mistakes left");
    for (const name of ["tools", "resources", "prompts"] as const)
      if (before && before[name] !== lists[name]) this.emit("list-changed", name);
    if (isNews) this.emit("inspected");
  }
}

import { EventEmitter } from "node:events";
import type { Inspection } from "../server/inspect.ts";
import type { RuntimeEvent } from "../server/runtime-event.ts";
import { type Finding, formatFinding } from "../spec/finding.ts";
import { tidyStack } from "../worker/stacks.ts";
import type { WorkerProcess } from "../worker/worker-process.ts";
import type { Terminal } from "./terminal.ts";

export type ListName = keyof Inspection["lists"];

/** What is known of the serving app: its mistakes, and when its lists change. */
export class AppStatus extends EventEmitter<{ "list-changed": [ListName]; inspected: [] }> {
  findings: Finding[] = [];
  rules: Record<string, "off"> = {};
  readonly #terminal: Terminal;
  readonly #root: string;
  #lists: Inspection["lists"] | undefined;
  #inspecting: Promise<void> = Promise.resolve();
  #latest: WorkerProcess | undefined;

  constructor(root: string, terminal: Terminal) {
    super();
    this.setMaxListeners(0);
    this.#root = root;
    this.#terminal = terminal;
  }

  inspect(worker: WorkerProcess): Promise<void> {
    this.#latest = worker;
    const ask = async (): Promise<void> => {
      const inspection = (await worker.ask({ type: "inspect" }, "inspected"))?.inspection;
      if (inspection && (worker === this.#latest || !this.#lists)) this.#accept(inspection);
    };
    this.#inspecting = ask();
    return this.#inspecting;
  }

  get inspected(): Promise<void> {
    return this.#inspecting;
  }

  print(event: RuntimeEvent): void {
    if (event.type === "call")
      this.#terminal.log("call", `${event.tool} ${event.failed ? "failed" : "ok"} in ${Math.round(event.ms)} ms`);
    else if (event.type === "finding") this.#printFinding(event.finding);
    else if (event.type === "error")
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

  #accept({ findings, lists }: Inspection): void {
    const before = this.#lists;
    this.#lists = lists;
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

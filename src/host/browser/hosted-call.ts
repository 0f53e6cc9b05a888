import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import type { McpUiDisplayMode } from "@modelcontextprotocol/ext-apps";
import { APP_MIME_TYPE } from "../../spec/constants.ts";
import { resourceUriOf } from "../../spec/tool-rules.ts";
import { distortResult } from "../faults.ts";
import { type Diagnosis, diagnose, diagnoseResult, type Problem } from "../problems.ts";
import { type Arguments, type CallState, messageOf, type Outcome, type ViewState } from "../record.ts";
import { activeFaults } from "../settings.ts";
import { readWidget, type WidgetResource } from "../widget-resource.ts";
import { delay, type Environment } from "./environment.ts";
import { partialInputs } from "./partial-input.ts";
import { WidgetView } from "./widget-view.ts";

export interface CallPlan {
  tool: Tool;
  arguments: Arguments;
  /** Stands in for the server's result: the tool isn't called. */
  result?: CallToolResult;
  /** "stream" sends the input in pieces first. "cancel" does so too, then cancels instead of calling the tool. */
  playback?: "stream" | "cancel";
  displayMode?: McpUiDisplayMode;
  viewState?: ViewState;
}

const STREAM_STEP_MS = 80;

/** What the "cache-forever" fault remembers. */
const firstRead = new Map<string, WidgetResource>();

/** A call by the model, and its widget, which gets the input and the result in the spec's order. */
export class HostedCall {
  view?: WidgetView;
  readonly #host: Environment;
  readonly #plan: CallPlan;
  readonly #ended = new AbortController();
  readonly #outcome: Promise<Outcome>;
  /** Mounting and closing take turns. */
  #queue: Promise<void> = Promise.resolve();
  #phase: CallState["phase"] = "none";
  #onPhase?: () => void;
  #hasInput = false;

  constructor(host: Environment, plan: CallPlan) {
    this.#plan = { ...plan };
    this.#host = {
      ...host,
      emit: (event) => {
        if (event.type === "state") this.#note(event.state);
        host.emit(event);
      },
    };
    this.#set({ running: true, viewState: plan.viewState ?? null });
    void this.mount();
    this.#outcome = this.#run();
  }

  async cancel(): Promise<void> {
    this.#ended.abort();
    this.#onPhase?.();
    await this.#outcome;
  }

  /** Shows the widget, or shows it anew with the same result and view state. */
  mount(): Promise<void> {
    const uri = resourceUriOf(this.#plan.tool);
    if (uri === undefined || this.#host.textOnly?.()) {
      return this.teardown().then(() => {
        this.#host.emit({ type: "mended" });
        this.#set({ phase: "none" });
      });
    }
    this.#set({ phase: "loading" });
    return this.#enqueue(async () => {
      await this.#closeView();
      this.#host.emit({ type: "mended" });
      this.#set({ phase: "loading" });
      const resource = await this.#read(uri);
      if (!resource) return this.#set({ phase: "failed" });
      this.#set({ widget: { uri, meta: resource.meta, bytes: new Blob([resource.html]).size } });
      const view: WidgetView = new WidgetView(this.#host, {
        tool: this.#plan.tool,
        resource,
        viewState: this.#plan.viewState ?? null,
        displayMode: this.#plan.displayMode,
        // Sending fails once the widget has closed, and then there is no one left to tell.
        onConnected: () => void this.#deliver(view).catch(() => {}),
        onTeardownRequest: () => void this.teardown(),
      });
      this.view = view;
    });
  }

  /** With `keepPicture`, the dead frame stays in the box until the next widget there replaces it. */
  teardown({ keepPicture = false } = {}): Promise<void> {
    return this.#enqueue(async () => {
      await this.#closeView();
      if (keepPicture) return;
      this.#removeFrames();
      if (this.#phase !== "none") this.#set({ phase: "closed", displayMode: "inline" });
    });
  }

  async #run(): Promise<Outcome> {
    if (this.#plan.playback) await this.#stream();
    this.#hasInput = this.#plan.playback !== "cancel" && !this.#ended.signal.aborted;
    const started = performance.now();
    if (this.#plan.playback && this.#hasInput) this.#sendInput(this.view);
    const outcome = this.#hasInput ? await this.#call() : { cancelled: true };
    this.#ended.abort();
    const { tool } = this.#plan;
    for (const found of outcome.result ? diagnoseResult(tool, outcome.result) : []) {
      this.#report(found, { kind: "tool", name: tool.name });
    }
    const { result, error, cancelled }: Outcome = outcome;
    this.#set({
      result,
      error,
      cancelled,
      running: false,
      progress: undefined,
      milliseconds: performance.now() - started,
    });
    return outcome;
  }

  async #call(): Promise<Outcome> {
    const { tool, arguments: args, result } = this.#plan;
    const { signal } = this.#ended;
    if (result) return { result };
    return this.#host.server
      .request(
        "tools/call",
        { name: tool.name, arguments: args },
        {
          signal,
          session: this.#host.textOnly?.() ? "plain" : undefined,
          onProgress: (progress) => this.#set({ progress }),
          onElicit: (question) => this.#host.elicit(question, signal),
        },
      )
      .then(
        (answer) => ({ result: answer }),
        (error) => (signal.aborted ? { cancelled: true } : { error: messageOf(error) }),
      );
  }

  async #stream(): Promise<void> {
    while (this.#phase === "loading" && !this.#ended.signal.aborted) {
      await new Promise<void>((resolve) => {
        this.#onPhase = resolve;
      });
    }
    for (const partial of partialInputs(this.#plan.arguments)) {
      if (!this.view?.isConnected || this.#ended.signal.aborted) return;
      await this.view.bridge.sendToolInputPartial({ arguments: partial });
      await delay(STREAM_STEP_MS);
    }
  }

  #sendInput(view: WidgetView | undefined): void {
    if (!view?.isConnected || !this.#hasInput || activeFaults(this.#host.settings()).includes("drop-result")) return;
    void view.bridge.sendToolInput({ arguments: this.#plan.arguments });
  }

  async #deliver(view: WidgetView): Promise<void> {
    this.#sendInput(view);
    const { result, error } = await this.#outcome;
    const faults = activeFaults(this.#host.settings());
    if (!view.isConnected) return;
    view.dataDelivered();
    if (faults.includes("drop-result")) return;
    if (!result) return view.bridge.sendToolCancelled({ reason: error ?? "The user cancelled the call." });
    await view.bridge.sendToolResult(distortResult(result, faults));
    if (!faults.includes("duplicate-result")) return;
    this.#sendInput(view);
    await view.bridge.sendToolResult(distortResult(result, faults));
  }

  async #read(uri: string): Promise<WidgetResource | undefined> {
    const subject = { kind: "resource", name: uri } as const;
    const cached = activeFaults(this.#host.settings()).includes("cache-forever") ? firstRead.get(uri) : undefined;
    try {
      const resource = cached ?? (await readWidget(this.#host.server, uri));
      firstRead.set(uri, resource);
      if (resource.mimeType === APP_MIME_TYPE) return resource;
      this.#report(diagnose.wrongMimeType(resource.mimeType), subject);
    } catch (error) {
      this.#report(diagnose.unreadableResource(uri, messageOf(error)), subject);
    }
    return undefined;
  }

  #note({ phase, viewState, displayMode }: Partial<CallState>): void {
    if (viewState !== undefined) this.#plan.viewState = viewState;
    if (displayMode && this.#phase === "connected") this.#plan.displayMode = displayMode;
    if (!phase) return;
    this.#phase = phase;
    if (phase === "connected" || phase === "failed") this.#removeFrames();
    this.#onPhase?.();
  }

  async #closeView(): Promise<void> {
    await this.view?.close();
    this.view = undefined;
    this.#set({ appTools: [] });
  }

  /** Removes every frame but the present view's. */
  #removeFrames(): void {
    const { box } = this.#host;
    for (const frame of box.querySelectorAll("iframe")) if (frame !== this.view?.frame) frame.remove();
    if (!this.view) box.dataset.displayMode = "inline";
  }

  #enqueue(step: () => Promise<void>): Promise<void> {
    this.#queue = this.#queue.then(step, step);
    return this.#queue;
  }

  #report(diagnosis: Diagnosis, subject: Problem["subject"]): void {
    this.#host.emit({ type: "add", list: "problems", item: { ...diagnosis, subject } });
  }

  #set(state: Partial<CallState>): void {
    this.#host.emit({ type: "state", state });
  }
}

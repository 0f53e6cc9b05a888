import type { McpUiDisplayMode } from "@modelcontextprotocol/ext-apps";
import { resourceUriOf } from "../../diagnostics/metadata/tool.ts";
import type { CallState, ViewState } from "../call/record.ts";
import type { Environment } from "./environment.ts";
import { loadWidget } from "./load-widget.ts";
import { ModelCall, type ModelPlan } from "./model-call.ts";
import { WidgetView } from "./view/widget-view.ts";

export interface CallPlan extends ModelPlan {
  displayMode?: McpUiDisplayMode;
  viewState?: ViewState;
  /** State from an earlier dev shell, for the first mount. Null if nothing; undefined if the server is not dev. */
  handover?: object | null;
}

/** A call by the model with its widget, which can be mounted any number of times. */
export class HostedCall {
  view?: WidgetView;
  /** What the dev shell of the last view left, such as typed text. */
  handover?: object;
  readonly #host: Environment;
  /** Follows the widget's view state and display mode, for the next mount. */
  readonly #plan: CallPlan;
  readonly #call: ModelCall;
  /** Runs mounts and closes one at a time. */
  #queue: Promise<void> = Promise.resolve();
  #phase: CallState["phase"] = "none";
  #onLoaded?: () => void;

  constructor(host: Environment, plan: CallPlan) {
    this.#plan = { ...plan };
    this.handover = plan.handover ?? undefined;
    this.#host = {
      ...host,
      emit: (event) => {
        if (event.type === "state") this.#onStateChange(event.state);
        host.emit(event);
      },
    };
    const firstView = new Promise<void>((resolve) => {
      this.#onLoaded = resolve;
    });
    this.#set({ viewState: plan.viewState ?? null });
    this.#call = new ModelCall(this.#host, plan, firstView);
    void this.mount({ preserveState: true });
  }

  cancel(): Promise<void> {
    return this.#call.cancel();
  }

  /** Call after the server changes: the widget's failed calls ran code that is now gone. */
  clearFailedCalls(): void {
    this.#call.reportResultProblems();
  }

  /** Shows the widget, or remounts it with the same result and view state. `preserveState` also keeps what a dev shell hands over. */
  mount({ preserveState = false } = {}): Promise<void> {
    const { tool } = this.#plan;
    const uri = this.#host.textOnly?.() ? undefined : resourceUriOf(tool);
    if (uri !== undefined) this.#set({ phase: "loading" });
    return this.#enqueue(async () => {
      await this.#closeView(preserveState);
      this.#host.emit({ type: "fixed" });
      this.#call.reportResultProblems();
      this.#set({ phase: uri === undefined ? "none" : "loading" });
      if (uri === undefined) return;
      const resource = await loadWidget(this.#host, tool, uri);
      if (!resource) return this.#set({ phase: "failed" });
      this.#set({ widget: { uri, meta: resource.meta, bytes: new Blob([resource.html]).size } });
      const view: WidgetView = new WidgetView(this.#host, {
        tool,
        resource,
        viewState: this.#plan.viewState ?? null,
        displayMode: this.#plan.displayMode,
        handover: this.handover,
        getCallData: () => this.#call.callData(),
        // Sending fails once the widget has closed, and then there is no one left to tell.
        onConnected: () => void this.#call.deliverTo(view).catch(() => {}),
        onTeardownRequest: () => void this.teardown(),
        onRemountNeeded: () => void this.mount({ preserveState: true }),
      });
      this.view = view;
    });
  }

  /** With `keepFrame`, the dead frame stays in the box until the next widget there replaces it. */
  teardown({ keepFrame = false, preserveState = false } = {}): Promise<void> {
    return this.#enqueue(async () => {
      await this.#closeView(preserveState);
      if (!keepFrame && this.#phase !== "none") this.#set({ phase: "closed" });
    });
  }

  #onStateChange({ phase, viewState, displayMode }: Partial<CallState>): void {
    if (viewState !== undefined) this.#plan.viewState = viewState;
    if (displayMode && this.#phase === "connected") this.#plan.displayMode = displayMode;
    this.#phase = phase ?? this.#phase;
    if (!phase || phase === "loading") return;
    const { box } = this.#host;
    for (const frame of box.querySelectorAll("iframe")) if (frame !== this.view?.frame) frame.remove();
    if (!this.view?.isConnected) {
      // With nothing to show, a fullscreen box would only cover the explanation.
      this.view?.setDisplayMode("inline");
      box.dataset.displayMode = "inline";
      this.#set({ displayMode: "inline" });
    }
    this.#onLoaded?.();
  }

  /** Without `preserveState`, the widget loses what it would in a real host. */
  async #closeView(preserveState: boolean): Promise<void> {
    const handOver = preserveState && this.#plan.handover !== undefined;
    const left = await this.view?.close({ handOver });
    // A view that never connected hands over nothing, and has not used what it was given.
    this.handover = handOver ? (left ?? this.handover) : undefined;
    this.view = undefined;
    this.#set({ appTools: [] });
  }

  #enqueue(step: () => Promise<void>): Promise<void> {
    this.#queue = this.#queue.then(step, step);
    return this.#queue;
  }

  #set(state: Partial<CallState>): void {
    this.#host.emit({ type: "state", state });
  }
}

import type { Tool } from "@modelcontextprotocol/client";
import {
  AppBridge,
  getPreferredDisplayMode,
  getViewDisplayModes,
  type McpUiDisplayMode,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import { diagnose } from "../problems.ts";
import { grantedCsp, PROFILES } from "../profiles.ts";
import type { CallState, ViewState } from "../record.ts";
import type { WidgetResource } from "../widget-resource.ts";
import { AutoHeight } from "./auto-height.ts";
import type { Environment } from "./environment.ts";
import { FrameTransport } from "./frame-transport.ts";
import { HOST_CAPABILITIES, HOST_INFO, hostContext } from "./host-context.ts";
import { createSandboxFrame, type Grants } from "./sandbox-frame.ts";
import { type ProbeReport, SANDBOX_FLAGS } from "./sandbox-messages.ts";
import { ViewHealth } from "./view-health.ts";
import { forwardServerRequests, recordHostRequests } from "./view-requests.ts";

const TEARDOWN_TIMEOUT_MS = 3000;

export interface ViewOptions {
  tool: Tool;
  resource: WidgetResource;
  viewState: ViewState;
  displayMode?: McpUiDisplayMode;
  /** Called after each handshake: a widget that reloads its own page shakes hands again. */
  onConnected(): void;
  onTeardownRequest(): void;
}

/** One mounting of a widget: its frame, its bridge, its size and its display mode. */
export class WidgetView {
  readonly bridge: AppBridge;
  readonly frame: HTMLIFrameElement;
  isConnected = false;
  readonly #host: Environment;
  readonly #options: ViewOptions;
  readonly #health: ViewHealth;
  readonly #transport: FrameTransport;
  readonly #autoHeight: AutoHeight;
  readonly #resizes = new ResizeObserver(() => this.updateContext());
  #mode: McpUiDisplayMode = "inline";
  #height?: number;
  #hasData = false;

  constructor(host: Environment, options: ViewOptions) {
    const { tool, resource, viewState } = options;
    const { meta } = resource;
    const grants: Grants = { csp: grantedCsp(meta.csp, this.#profileOf(host)), permissions: meta.permissions };
    const origin = host.sandboxOrigin();
    this.#host = host;
    this.#options = options;
    this.#health = new ViewHealth(host, resource);
    this.#autoHeight = new AutoHeight(
      (height) => this.#resize(height),
      () => this.#health.report(diagnose.resizeLoop()),
    );
    this.frame = createSandboxFrame(origin, `Widget of ${tool.name}`, host.settings().theme, grants);
    this.frame.inert = true;
    this.#transport = new FrameTransport(this.frame, origin, {
      onTraffic: host.onTraffic,
      onReport: (report) => this.#read(report),
      onProblem: this.#health.report,
    });

    const wanted = options.displayMode ?? getPreferredDisplayMode(meta, this.#profileOf(host).displayModes);
    const modes = this.#modes();
    this.#show(modes.find((mode) => mode === wanted) ?? modes[0] ?? "inline");
    const capabilities = { ...HOST_CAPABILITIES, sandbox: grants };
    this.bridge = new AppBridge(null, HOST_INFO, capabilities, { hostContext: { ...this.#context(), viewState } });
    this.#listen(grants);
    this.#health.expect("sandbox-unreachable", () => this.#fail(diagnose.noSandbox(origin)));
    // The bridge listens before the frame can speak.
    void this.bridge.connect(this.#transport);
    host.box.append(this.frame);
    this.#resizes.observe(host.box);
  }

  get resource(): WidgetResource {
    return this.#options.resource;
  }

  get isBusy(): boolean {
    return this.#health.isWaiting || this.#autoHeight.isHolding;
  }

  get hasRequests(): boolean {
    return this.#transport.isBusy;
  }

  /** Tells the widget what changed in the settings or its box. Before the handshake it may be told nothing. */
  updateContext(): void {
    if (this.isConnected) this.bridge.setHostContext(this.#context());
  }

  /** Gives the mode that results, which is never one that host or widget left out. */
  setDisplayMode(mode: McpUiDisplayMode): McpUiDisplayMode {
    if (this.#modes(this.bridge).includes(mode)) this.#show(mode);
    this.updateContext();
    return this.#mode;
  }

  /** From now on an empty widget is a problem: until its data came, it had reason to be. */
  dataDelivered(): void {
    this.#hasData = true;
    this.#judgeHeight();
  }

  /** Lets the widget finish, then cuts it off. The caller removes the frame. */
  async close(): Promise<void> {
    const wasConnected = this.isConnected;
    this.isConnected = false;
    this.#resizes.disconnect();
    // A widget without a teardown handler answers with an error.
    if (wasConnected) await this.bridge.teardownResource({}, { timeout: TEARDOWN_TIMEOUT_MS }).catch(() => {});
    this.#health.stop();
    await this.bridge.close();
  }

  #listen(grants: Grants): void {
    const { bridge } = this;
    forwardServerRequests(bridge, this.#host, this.#health.report);
    recordHostRequests(bridge, this.#host, this.#health.report);
    bridge.onsandboxready = () => {
      this.#health.arrived("sandbox-unreachable");
      this.#expectHandshake(true);
      void bridge.sendSandboxResourceReady({ html: this.#options.resource.html, sandbox: SANDBOX_FLAGS, ...grants });
    };
    bridge.oninitialized = () => {
      this.isConnected = true;
      this.frame.inert = false;
      this.#health.arrived("no-handshake");
      // Only now are the modes known that the widget declares in its handshake.
      const modes = this.#modes(bridge);
      this.#set({ phase: "connected", displayModes: modes });
      this.setDisplayMode(modes.includes(this.#mode) ? this.#mode : (modes[0] ?? "inline"));
      this.#options.onConnected();
      if (bridge.getAppCapabilities()?.tools) void this.#listAppTools();
    };
    bridge.onsizechange = ({ height }) => {
      if (height === undefined) return;
      this.#height = height;
      this.#set({ height });
      if (this.#mode === "inline") this.#autoHeight.report(height);
      this.#judgeHeight();
    };
    bridge.onrequestdisplaymode = async ({ mode }) => ({ mode: this.setDisplayMode(mode) });
    bridge.onrequestteardown = this.#options.onTeardownRequest;
    bridge.setNotificationHandler("notifications/tools/list_changed", () => this.#listAppTools());
  }

  #read(report: ProbeReport): void {
    if (report.kind === "loaded" && !this.isConnected) this.#expectHandshake(false);
    this.#health.read(report);
    if (report.kind === "no-handshake") {
      this.#health.stop();
      this.#set({ phase: "failed" });
    } else if (report.kind === "reloaded") {
      this.#autoHeight.reset();
      if (this.isConnected) this.#set({ phase: "connected" });
      this.#judgeHeight();
    }
  }

  #expectHandshake(loading: boolean): void {
    const overdue = (): void => this.#fail(diagnose.noHandshake(this.#transport.sawInitialize));
    this.#health.expect("no-handshake", overdue, { loading });
  }

  #judgeHeight(): void {
    const health = this.#health;
    const isJudged = this.#hasData && this.isConnected && this.#mode === "inline";
    if (!isJudged || this.#height !== undefined) health.arrived("no-size");
    else health.expect("no-size", () => this.#isOnScreen() && health.report(diagnose.noSize()));
    if (!isJudged || this.#height === undefined || this.#height > 1) health.arrived("zero-height");
    else health.expect("zero-height", () => this.#isOnScreen() && health.report(diagnose.zeroHeight()));
  }

  /** Out of sight, a frame gets no animation frames, and so can't measure itself. */
  #isOnScreen(): boolean {
    const { top, bottom } = this.frame.getBoundingClientRect();
    return !document.hidden && this.frame.checkVisibility() && bottom > 0 && top < innerHeight;
  }

  async #listAppTools(): Promise<void> {
    const { tools } = await this.bridge.listTools({}).catch(() => ({ tools: [] }));
    if (this.isConnected) this.#set({ appTools: tools });
  }

  #profileOf(host: Environment) {
    return PROFILES[host.settings().profile];
  }

  #modes(bridge?: AppBridge): McpUiDisplayMode[] {
    const declared = getViewDisplayModes(this.#options.resource.meta, bridge?.getAppCapabilities());
    return this.#profileOf(this.#host).displayModes.filter((mode) => !declared || declared.includes(mode));
  }

  #context() {
    return {
      ...hostContext(this.#host.settings(), this.#mode, this.#host.box),
      toolInfo: { tool: this.#options.tool },
    };
  }

  #show(displayMode: McpUiDisplayMode): void {
    this.#mode = displayMode;
    this.#host.box.dataset.displayMode = displayMode;
    this.#set({ displayMode });
    this.#judgeHeight();
  }

  #resize(height: number): void {
    // A frame of no height at all counts as out of sight, and could never report again.
    const capped = Math.max(1, Math.min(height, this.#profileOf(this.#host).maxHeight ?? height));
    this.#host.box.style.setProperty("--widget-height", `${capped}px`);
  }

  #fail(diagnosis: Parameters<ViewHealth["report"]>[0]): void {
    this.#health.report(diagnosis);
    this.#set({ phase: "failed" });
  }

  #set(state: Partial<CallState>): void {
    this.#host.emit({ type: "state", state });
  }
}

import {
  getPreferredDisplayMode,
  getViewDisplayModes,
  type McpUiAppCapabilities,
  type McpUiDisplayMode,
  type McpUiResourceMeta,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import { type HostProfile, PROFILES } from "../../../diagnostics/hosts/profiles.ts";
import { diagnose } from "../../../diagnostics/rules/view-rules.ts";
import type { Environment } from "../environment.ts";
import { AutoHeight } from "./auto-height.ts";
import type { ViewDiagnostics } from "./view-diagnostics.ts";

/** A widget's display mode and height, and the problems that come of them. */
export class ViewLayout {
  mode: McpUiDisplayMode = "inline";
  readonly #host: Environment;
  readonly #meta: McpUiResourceMeta;
  readonly #profile: HostProfile;
  readonly #diagnostics: ViewDiagnostics;
  readonly #autoHeight: AutoHeight;
  #modes: McpUiDisplayMode[] = [];
  #height?: number;
  #hasData = false;
  #isCollapsed = false;
  #isInView = false;
  /** Unlike a rectangle, this knows what a scrolling parent cuts off. */
  readonly #visibility = new IntersectionObserver((entries) => {
    this.#isInView = entries.at(-1)?.isIntersecting === true;
    if (this.#isInView) this.#checkSize();
  });

  constructor(host: Environment, diagnostics: ViewDiagnostics, meta: McpUiResourceMeta, wanted?: McpUiDisplayMode) {
    this.#host = host;
    this.#meta = meta;
    this.#profile = PROFILES[host.settings().profile];
    this.#diagnostics = diagnostics;
    this.#autoHeight = new AutoHeight(
      (height) => this.#resize(height),
      (isLooping) =>
        isLooping ? diagnostics.report(diagnose.resizeLoop()) : host.emit({ type: "fixed", rule: "resize-loop" }),
    );
    this.mode = wanted ?? getPreferredDisplayMode(meta, this.#profile.displayModes) ?? "inline";
    this.limitModes();
    this.#visibility.observe(host.box);
  }

  stop(): void {
    this.#visibility.disconnect();
  }

  get isHolding(): boolean {
    return this.#autoHeight.isHolding;
  }

  /** Keeps to the modes that host and widget share. A widget can declare its own as late as the handshake. */
  limitModes(capabilities?: McpUiAppCapabilities): void {
    const declared = getViewDisplayModes(this.#meta, capabilities);
    const shared = this.#profile.displayModes.filter((mode) => !declared || declared.includes(mode));
    this.#modes = shared.length > 0 ? shared : ["inline"];
    this.setMode(this.#modes.includes(this.mode) ? this.mode : (shared[0] ?? "inline"));
  }

  setMode(displayMode: McpUiDisplayMode): void {
    if (!this.#modes.includes(displayMode)) return;
    this.mode = displayMode;
    this.#host.box.dataset.displayMode = displayMode;
    this.#host.emit({ type: "state", state: { displayMode, displayModes: this.#modes } });
    this.#checkSize();
  }

  setHeight(height: number): void {
    this.#height = height;
    this.#host.emit({ type: "state", state: { height } });
    if (this.mode === "inline") this.#autoHeight.report(height);
    this.#checkSize();
  }

  /** From now on an empty widget is a problem: until its data came, it had reason to be. */
  dataDelivered(): void {
    this.#hasData = true;
    this.#checkSize();
  }

  /** Whether the page has found that its height is all margin. */
  setCollapsed(isCollapsed: boolean): void {
    this.#isCollapsed = isCollapsed;
    this.#checkSize();
  }

  reloaded(): void {
    this.#isCollapsed = false;
    this.#autoHeight.reset();
    this.#checkSize();
  }

  #resize(height: number): void {
    // A frame of no height at all counts as out of sight, and could never report again.
    const capped = Math.max(1, Math.min(height, this.#profile.maxHeight ?? height));
    this.#host.box.style.setProperty("--widget-height", `${capped}px`);
  }

  #checkSize(): void {
    const diagnostics = this.#diagnostics;
    const needsSize = this.#hasData && this.mode === "inline";
    if (!needsSize || this.#height !== undefined) diagnostics.resolve("no-size");
    else diagnostics.expect("no-size", () => this.#isOnScreen() && diagnostics.report(diagnose.noSize()));
    const hasHeight = this.#height === undefined || (this.#height > 1 && !this.#isCollapsed);
    if (!needsSize || hasHeight) diagnostics.resolve("zero-height");
    else diagnostics.expect("zero-height", () => this.#isOnScreen() && diagnostics.report(diagnose.zeroHeight()));
  }

  /** Out of sight, a frame gets no animation frames, and so can't measure itself. */
  #isOnScreen(): boolean {
    return this.#isInView && !document.hidden && getComputedStyle(this.#host.box).visibility === "visible";
  }
}

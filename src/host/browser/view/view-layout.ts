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
import type { ViewHealth } from "./view-diagnostics.ts";

/** A widget's display mode and height, and the problems that come of them. */
export class ViewLayout {
  mode: McpUiDisplayMode = "inline";
  readonly #host: Environment;
  readonly #meta: McpUiResourceMeta;
  readonly #profile: HostProfile;
  readonly #health: ViewHealth;
  readonly #autoHeight: AutoHeight;
  #modes: McpUiDisplayMode[] = [];
  #height?: number;
  #hasData = false;
  #isCollapsed = false;
  #isInView = false;
  /** Unlike a rectangle, this knows what a scrolling parent cuts off. */
  readonly #sightings = new IntersectionObserver((entries) => {
    this.#isInView = entries.at(-1)?.isIntersecting === true;
    if (this.#isInView) this.#judge();
  });

  constructor(host: Environment, health: ViewHealth, meta: McpUiResourceMeta, wanted?: McpUiDisplayMode) {
    this.#host = host;
    this.#meta = meta;
    this.#profile = PROFILES[host.settings().profile];
    this.#health = health;
    this.#autoHeight = new AutoHeight(
      (height) => this.#resize(height),
      (isLooping) =>
        isLooping ? health.report(diagnose.resizeLoop()) : host.emit({ type: "fixed", rule: "resize-loop" }),
    );
    this.mode = wanted ?? getPreferredDisplayMode(meta, this.#profile.displayModes) ?? "inline";
    this.limitModes();
    this.#sightings.observe(host.box);
  }

  stop(): void {
    this.#sightings.disconnect();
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
    this.#judge();
  }

  setHeight(height: number): void {
    this.#height = height;
    this.#host.emit({ type: "state", state: { height } });
    if (this.mode === "inline") this.#autoHeight.report(height);
    this.#judge();
  }

  /** From now on an empty widget is a problem: until its data came, it had reason to be. */
  dataDelivered(): void {
    this.#hasData = true;
    this.#judge();
  }

  /** Whether the page has found that its height is all margin. */
  setCollapsed(isCollapsed: boolean): void {
    this.#isCollapsed = isCollapsed;
    this.#judge();
  }

  reloaded(): void {
    this.#isCollapsed = false;
    this.#autoHeight.reset();
    this.#judge();
  }

  #resize(height: number): void {
    // A frame of no height at all counts as out of sight, and could never report again.
    const capped = Math.max(1, Math.min(height, this.#profile.maxHeight ?? height));
    this.#host.box.style.setProperty("--widget-height", `${capped}px`);
  }

  #judge(): void {
    const health = this.#health;
    const isJudged = this.#hasData && this.mode === "inline";
    if (!isJudged || this.#height !== undefined) health.arrived("no-size");
    else health.expect("no-size", () => this.#isOnScreen() && health.report(diagnose.noSize()));
    const hasHeight = this.#height === undefined || (this.#height > 1 && !this.#isCollapsed);
    if (!isJudged || hasHeight) health.arrived("zero-height");
    else health.expect("zero-height", () => this.#isOnScreen() && health.report(diagnose.zeroHeight()));
  }

  /** Out of sight, a frame gets no animation frames, and so can't measure itself. */
  #isOnScreen(): boolean {
    return this.#isInView && !document.hidden && getComputedStyle(this.#host.box).visibility === "visible";
  }
}

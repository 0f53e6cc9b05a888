import { deadline } from "../../protocol/deadline.ts";
import { LIVE_TOOL, type Poll, parsePoll } from "../../protocol/live-protocol.ts";
import type { ClientInfo, Rpc } from "../mcp/messages.ts";
import type { Terminal } from "./terminal.ts";

/** How long after a call its widget may take to reach dev. */
const MOUNT_DEADLINE_MS = deadline("widgetMount", 5000);

const NO_ROUTE = `Its widget has not reached dev, so the host relays neither resource reads nor the ${LIVE_TOOL} tool, or it refused them.
If the host has a list of allowed tools, add ${LIVE_TOOL} to it. Otherwise call your tool again after each save, or edit in the workbench.`;
const NO_FRAMES = `The host doesn't run nested frames, which live reload needs.
Call your tool again after each save, or edit in the workbench.`;
const NO_LIVE = "Dev was started with --no-live. Call your tool again after each save, or leave that flag out.";

export interface LiveReloadStatusOptions {
  terminal: Terminal;
  live: boolean;
  opensWidget(tool: string): boolean;
}

interface Host {
  hasReadWidget?: boolean;
  hasCalledTool?: boolean;
  hasPolled?: boolean;
  deadline?: NodeJS.Timeout;
}

/** Prints whether live reload works in each host. A shell that can't reach dev is detected by a timeout. */
export class LiveReloadStatus {
  readonly #options: LiveReloadStatusOptions;
  readonly #hosts = new Map<string, Host>();
  readonly #printed = new Map<string, string | undefined>();

  constructor(options: LiveReloadStatusOptions) {
    this.#options = options;
  }

  observe(request: Rpc, { name = "a host", supportsApps }: ClientInfo = {}): void {
    const { method, params } = request;
    if (method !== "resources/read" && method !== "tools/call") return;
    const host = this.#hosts.get(name) ?? {};
    this.#hosts.set(name, host);
    const asked = parsePoll(request);
    if (asked) this.#onPoll(name, host, asked.poll);
    else if (method === "resources/read") host.hasReadWidget ||= String(params?.uri).startsWith("ui://");
    else host.hasCalledTool ||= this.#options.opensWidget(String(params?.name));

    // A host that has cached the widget doesn't read it, and one that only prefetches it calls no tool.
    const isMounting = host.hasCalledTool && (host.hasReadWidget || supportsApps);
    if (!isMounting || host.hasPolled) return;
    if (this.#options.live) host.deadline ??= setTimeout(() => this.#print(name, NO_ROUTE), MOUNT_DEADLINE_MS).unref();
    else this.#print(name, NO_LIVE);
  }

  #onPoll(clientName: string, host: Host, { mount }: Poll): void {
    clearTimeout(host.deadline);
    if (mount) {
      const obstacle = this.#options.live ? mount.obstacle && NO_FRAMES : NO_LIVE;
      this.#print(String(mount.host ?? clientName), obstacle);
    }
    host.hasPolled = true;
  }

  #print(name: string, obstacle: string | undefined): void {
    if (this.#printed.has(name) && this.#printed.get(name) === obstacle) return;
    this.#printed.set(name, obstacle);
    const { terminal } = this.#options;
    if (obstacle) terminal.log("host", `Live reload is off in ${name}. ${obstacle}`, "warn");
    else terminal.log("host", `Live reload is on in ${name}.`);
  }
}

import { HANDOVER_KEY } from "../../protocol/dev-marks.ts";
import { HostLink, type Message, PROTOCOL_VERSION } from "../../widget/host-link.ts";
import { type EffectRecord, Effects } from "./effects.ts";
import type { PageState } from "./frame-messages.ts";

const TOOL_NOTIFICATION = /^ui\/notifications\/tool-(input-partial|input|result|cancelled)$/;
const OWN_VIEW_STATE = { maxBytes: 64 * 1024 };

/** What the shell says of itself when the widget never connects. A later version may want any of it. */
const OWN_HANDSHAKE = {
  appInfo: { name: "mcp-app dev", version: "1" },
  appCapabilities: { tools: { listChanged: true }, availableDisplayModes: ["inline", "fullscreen", "pip"] },
  protocolVersion: PROTOCOL_VERSION,
};

/** What a shell leaves to the next, when our own host mounts the widget again after a server save. */
export interface Handover {
  page?: PageState;
  effects: EffectRecord;
}

export interface HostCapabilities {
  serverResources?: object;
  serverTools?: object;
  viewState?: { readOnly?: boolean };
}

export function hostNameIn(handshake: Message["result"]): string | undefined {
  return (handshake?.hostInfo as { name?: string } | undefined)?.name;
}

/** All that the host said once and each new version of the widget needs to hear again. */
export class HostSession {
  readonly link = new HostLink();
  readonly effects = new Effects();
  capabilities: HostCapabilities = {};
  /** Set only by our own host: what the shell before this one left, or null. */
  handover: Handover | null | undefined;
  /** Gets the host's messages, after they have been remembered. */
  onMessage: (message: Message) => void = () => {};
  #handshake: Promise<Message> | undefined;
  #context: Record<string, unknown> = {};
  #toolNotifications: Message[] = [];

  constructor() {
    this.link.onMessage = (message) => {
      if (message?.method === "ui/notifications/host-context-changed") Object.assign(this.#context, message.params);
      if (TOOL_NOTIFICATION.test(message?.method ?? "")) this.#toolNotifications.push(message);
      this.onMessage(message);
    };
  }

  /** Where the host doesn't, the shell keeps view state, so that it lasts through saves. */
  get hostKeepsViewState(): boolean {
    const { viewState } = this.capabilities;
    return viewState !== undefined && !viewState.readOnly;
  }

  /** The host sees one handshake, in the words of the first widget to ask. */
  connect(params: Message["params"] = OWN_HANDSHAKE): Promise<Message> {
    this.#handshake ??= this.link.request("ui/initialize", params).then((reply) => {
      if (reply.result) this.#accept(reply.result);
      else this.#handshake = undefined;
      return reply;
    });
    return this.#handshake;
  }

  /** The host's answer to the handshake, brought up to date. */
  current(reply: Message): Message {
    if (!reply.result) return reply;
    const hostContext = { ...this.#context };
    const hostCapabilities = { ...this.capabilities };
    if (!this.hostKeepsViewState) {
      Object.assign(hostCapabilities, { viewState: OWN_VIEW_STATE });
      hostContext.viewState ??= null;
    }
    return { ...reply, result: { ...reply.result, hostContext, hostCapabilities } };
  }

  keepViewState(state: unknown): void {
    this.#context.viewState = state;
  }

  /** Everything for the first version to connect; for later ones, only the latest of each kind. */
  replay(): Message[] {
    const all = this.#toolNotifications;
    const latest = new Map(all.map((message) => [message.method, message]));
    if (latest.has("ui/notifications/tool-input")) latest.delete("ui/notifications/tool-input-partial");
    this.#toolNotifications = [...latest.values()];
    return all;
  }

  #accept({ hostContext, hostCapabilities }: NonNullable<Message["result"]>): void {
    const { [HANDOVER_KEY]: handover, ...capabilities } = (hostCapabilities ?? {}) as Record<string, unknown>;
    this.capabilities = capabilities;
    this.handover = handover as Handover | null | undefined;
    this.effects.inherit(this.handover?.effects ?? []);
    this.#context = { ...(hostContext as object), ...this.#context };
    this.link.send({ method: "ui/notifications/initialized" });
  }
}

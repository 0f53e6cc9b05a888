import { HostLink, type Message } from "./rpc.ts";

const TOOL_NOTIFICATION = /^ui\/notifications\/tool-(input-partial|input|result|cancelled)$/;
const REMEMBERED_ANSWERS = 50;

/** What the shell says of itself when the widget never connects. A later version may want any of it. */
const OWN_HANDSHAKE = {
  appInfo: { name: "mcp-app dev", version: "1" },
  appCapabilities: { tools: { listChanged: true }, availableDisplayModes: ["inline", "fullscreen", "pip"] },
  protocolVersion: "2026-01-26",
};

/** All that the host said once and each new version of the widget needs to hear again. */
export class HostSession {
  readonly link = new HostLink();
  /** Gets the host's messages, after they have been remembered. */
  onMessage: (message: Message) => void = () => {};
  #handshake: Promise<Message> | undefined;
  #context: Record<string, unknown> = {};
  #toolNotifications: Message[] = [];
  readonly #answers = new Map<string, Message>();

  constructor() {
    this.link.onMessage = (message) => {
      if (message?.method === "ui/notifications/host-context-changed") Object.assign(this.#context, message.params);
      if (TOOL_NOTIFICATION.test(message?.method ?? "")) this.#toolNotifications.push(message);
      this.onMessage(message);
    };
  }

  /** The host sees one handshake, in the words of the first widget to ask. */
  connect(params: Message["params"] = OWN_HANDSHAKE): Promise<Message> {
    this.#handshake ??= this.link.request("ui/initialize", params).then((reply) => {
      if (reply.error) this.#handshake = undefined;
      else {
        this.#context = { ...(reply.result?.hostContext as object), ...this.#context };
        this.link.send({ method: "ui/notifications/initialized" });
      }
      return reply;
    });
    return this.#handshake;
  }

  /** The host's answer to the handshake, brought up to date. */
  current(reply: Message): Message {
    return reply.result ? { ...reply, result: { ...reply.result, hostContext: { ...this.#context } } } : reply;
  }

  /** Everything for the first version to connect; for later ones, only the latest of each kind. */
  replay(): Message[] {
    const all = this.#toolNotifications;
    const latest = new Map(all.map((message) => [message.method, message]));
    if (latest.has("ui/notifications/tool-input")) latest.delete("ui/notifications/tool-input-partial");
    this.#toolNotifications = [...latest.values()];
    return all;
  }

  /** Notes what a widget's request changed in the host, and what it was told. */
  remember(request: Message, reply: Message): void {
    if (reply.error) return;
    if (request.method === "ui/set-view-state") this.#context.viewState = request.params?.state;
    const key = HostSession.#keyOf(request);
    this.#answers.delete(key);
    this.#answers.set(key, reply);
    for (const old of [...this.#answers.keys()].slice(0, -REMEMBERED_ANSWERS)) this.#answers.delete(old);
  }

  earlierAnswer(request: Message): Message | undefined {
    return this.#answers.get(HostSession.#keyOf(request));
  }

  static #keyOf({ method, params }: Message): string {
    return JSON.stringify([method, { ...params, _meta: undefined }]);
  }
}

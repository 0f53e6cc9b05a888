import { HANDOVER_KEY } from "../../protocol/dev-marks.ts";
import type { Report } from "../../protocol/live-protocol.ts";
import type { Message } from "../../widget/host-link.ts";
import { delay } from "./delay.ts";
import type { Frame } from "./frame.ts";
import type { FromAgent, PageState } from "./frame-messages.ts";
import type { Handover, HostSession } from "./host-session.ts";

/** A new frame's first size may be that of its loading state, so it gets this long to send another. */
const SIZE_GRACE_MS = 100;
const HOST_REQUEST_DEADLINE_MS = 30_000;
export const AGENT_DEADLINE_MS = 2000;

export interface RunOptions {
  session: HostSession;
  /** The answer to the widget's handshake waits for this. */
  mayStart(handshake: Message): Promise<void>;
  onReport(report: Report): void;
  onHeight(height: number): void;
}

/** One version of the widget in its frame, and the relay between it and the host. */
export class WidgetRun {
  readonly frame: Frame;
  /** Resolves when the widget has completed its handshake, and been sent the tool's input and result. */
  readonly connected: Promise<void>;
  state: "loading" | "asked" | "answered" | "connected" = "loading";
  readonly answered: Promise<void>;
  offersTools = false;
  /** A version that is replaced before it has started never starts. */
  isSuperseded = false;
  readonly #options: RunOptions;
  readonly #ownRequests = new Map<unknown, number>();
  readonly #progressTokens = new Map<unknown, unknown>();
  readonly #hostRequests = new Map<unknown, () => void>();
  #onConnected: () => void = () => {};
  #onAnswered: () => void = () => {};
  readonly #outbox: Message[] = [];
  #isShown = false;
  #heldSize: Message | undefined;
  #colorScheme = "normal";
  #teardownId: Message["id"];
  #version: number;
  /** Each is told once for each version. */
  readonly #notes = new Set<string>();

  constructor(frame: Frame, options: RunOptions) {
    this.frame = frame;
    this.#options = options;
    this.connected = new Promise((resolve) => (this.#onConnected = resolve));
    this.answered = new Promise((resolve) => (this.#onAnswered = resolve));
    this.#version = options.session.effects.nextVersion();
    frame.onControl = (message) => this.#fromAgent(message);
  }

  show(): void {
    this.#isShown = true;
    this.frame.show();
    document.documentElement.style.colorScheme = this.#colorScheme;
    void delay(SIZE_GRACE_MS).then(() => this.#heldSize && this.#sendSize(this.#heldSize));
  }

  /** Its code is about to be replaced in place. */
  beginPatch(): void {
    this.#version = this.#options.session.effects.nextVersion();
    this.#notes.clear();
  }

  async capture(): Promise<PageState | undefined> {
    return (await Promise.race([this.frame.ask({ type: "capture" }, "captured"), delay(AGENT_DEADLINE_MS)]))?.state;
  }

  /** Removes the frame once it has answered what the host asked of it. Its own calls run on, unheard. */
  async end(): Promise<void> {
    this.#isShown = false;
    this.frame.hide();
    const answered = [...this.#hostRequests.keys()].map(
      (id) => new Promise<void>((resolve) => this.#hostRequests.set(id, resolve)),
    );
    if (answered.length > 0 && this.state === "connected")
      await Promise.race([Promise.all(answered), delay(HOST_REQUEST_DEADLINE_MS)]);
    for (const id of this.#hostRequests.keys())
      this.#options.session.link.send({
        id: id as number,
        error: { code: -32603, message: "The widget was reloaded." },
      });
    this.frame.remove();
  }

  fromHost(message: Message): void {
    if (message?.method === "notifications/progress") {
      const progressToken = this.#progressTokens.get(message.params?.progressToken);
      if (progressToken !== undefined) this.#toWidget({ ...message, params: { ...message.params, progressToken } });
      return;
    }
    // The shell has made the handshake itself, for a page that may never connect.
    if (message?.method === "tools/list" && this.state === "loading") {
      this.#options.session.link.send({ id: message.id, result: { tools: [] } });
      return;
    }
    const isRequest = message?.method !== undefined && message.id !== undefined;
    if (isRequest) this.#hostRequests.set(message.id, () => {});
    if (message?.method === "ui/resource-teardown") this.#teardownId = message.id;
    // What came before the handshake's answer is in that answer, or in the replay.
    if (this.state === "connected") this.#toWidget(message);
    else if (isRequest || (this.state === "answered" && !message?.method?.startsWith("ui/notifications/tool-")))
      this.#outbox.push(message);
  }

  #toWidget(message: Message): void {
    this.frame.control({ type: "message", message, origin: this.#options.session.link.origin });
  }

  #report(report: Report): void {
    if (report.kind === "withheld" || report.kind === "unplaced-text") {
      if (this.#notes.has(JSON.stringify(report))) return;
      this.#notes.add(JSON.stringify(report));
    }
    this.#options.onReport(report);
  }

  #fromAgent(message: FromAgent): void {
    if (message.type === "message") this.#fromWidget(message.message as Message, message.isUsers);
    else if (message.type === "report") this.#report(message.report);
    else if (message.type === "color-scheme") {
      this.#colorScheme = message.value;
      if (this.#isShown) document.documentElement.style.colorScheme = message.value;
    }
  }

  #fromWidget(message: Message, isUsers: boolean): void {
    const { session } = this.#options;
    const { id, method, params } = message ?? {};
    if (method === "ui/initialize") void this.#answerHandshake(message);
    else if (method === "ui/notifications/initialized") {
      this.state = "connected";
      for (const queued of [...session.replay(), ...this.#outbox.splice(0)]) this.#toWidget(queued);
      this.#onConnected();
    } else if (method === "ui/notifications/size-changed") {
      if (this.#isShown) this.#sendSize(message);
      else this.#heldSize = message;
    } else if (method === "notifications/cancelled") {
      const requestId = this.#ownRequests.get(params?.requestId);
      if (requestId !== undefined) session.link.send({ ...message, params: { ...params, requestId } });
    } else if (method !== undefined && id !== undefined) void this.#answerRequest(message, isUsers);
    else if (id !== undefined && id === this.#teardownId && session.handover !== undefined) void this.#handOver(id);
    else {
      window.parent.postMessage(message, "*");
      this.#hostRequests.get(id)?.();
      this.#hostRequests.delete(id);
    }
  }

  #sendSize(message: Message): void {
    this.#heldSize = undefined;
    if (!this.#isShown) return;
    this.#options.onHeight(Number(message.params?.height));
    this.#options.session.link.send(message);
  }

  async #answerHandshake({ id, params }: Message): Promise<void> {
    const { session, mayStart } = this.#options;
    this.state = "asked";
    this.offersTools = Boolean((params?.appCapabilities as { tools?: unknown } | undefined)?.tools);
    const reply = await session.connect(params);
    await mayStart(reply);
    if (this.isSuperseded) return;
    this.state = "answered";
    this.#onAnswered();
    this.#toWidget({ ...session.current(reply), id });
  }

  async #handOver(id: Message["id"]): Promise<void> {
    const { link, effects, handover: inherited } = this.#options.session;
    // A shell that is replaced before it has put the last one's fields back passes those on.
    const handover: Handover = { page: inherited?.page ?? (await this.capture()), effects: effects.record() };
    link.send({ id, result: { [HANDOVER_KEY]: handover } });
  }

  async #answerRequest(request: Message, isUsers: boolean): Promise<void> {
    const isViewState = request.method === "ui/set-view-state";
    const reply = await (isViewState ? this.#saveViewState(request) : this.#sendUnlessRepeated(request, isUsers));
    this.#toWidget({ ...reply, jsonrpc: "2.0", id: request.id });
  }

  async #saveViewState(request: Message): Promise<Message> {
    const { session } = this.#options;
    const reply = session.hostKeepsViewState ? await this.#forward(request) : { result: {} };
    if (reply.result) session.keepViewState(request.params?.state);
    return reply;
  }

  /** A new version starts up, and reacts to its restored fields. What that did once must not be done again. */
  async #sendUnlessRepeated(request: Message, isUsers: boolean): Promise<Message> {
    const { effects } = this.#options.session;
    const kind = effects.kindOf(request);
    if (!kind) return this.#forward(request);
    const earlier = isUsers ? undefined : effects.earlierAnswer(kind, request, this.#version);
    if (earlier) {
      this.#report({ kind: "withheld", what: kind });
      return earlier;
    }
    const answer = this.#forward(request);
    effects.remember(kind, request, answer, this.#version);
    return answer;
  }

  async #forward(request: Message): Promise<Message> {
    const { link } = this.#options.session;
    const id = link.nextId();
    const meta = request.params?._meta as { progressToken?: unknown } | undefined;
    const params =
      meta?.progressToken === undefined ? request.params : { ...request.params, _meta: { ...meta, progressToken: id } };
    this.#ownRequests.set(request.id, id);
    this.#progressTokens.set(id, meta?.progressToken);
    const reply = await link.request(String(request.method), params, id);
    this.#ownRequests.delete(request.id);
    this.#progressTokens.delete(id);
    return reply;
  }
}

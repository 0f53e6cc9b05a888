import type { PageReport } from "../../probe/watch-page.ts";
import type { FromAgent } from "../frame-messages.ts";
import type { Frame } from "./frame.ts";
import type { HostSession } from "./host-session.ts";
import { delay, type Message } from "./rpc.ts";

const HAS_EFFECT = /^(tools\/call|ui\/(message|open-link|download-file)|sampling\/createMessage)$/;
/** A widget may react to a restored field after a debounce. */
const ECHO_WINDOW_MS = 1000;
/** A new frame's first size may be that of its loading state, so it gets this long to send another. */
const SIZE_GRACE_MS = 100;
const HOST_REQUEST_DEADLINE_MS = 30_000;

export interface RunOptions {
  session: HostSession;
  /** The answer to the widget's handshake waits for this. */
  mayStart(handshake: Message): Promise<void>;
  onReport(report: PageReport): void;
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
  #restoring = 0;
  #echoUntil = 0;

  constructor(frame: Frame, options: RunOptions) {
    this.frame = frame;
    this.#options = options;
    this.connected = new Promise((resolve) => (this.#onConnected = resolve));
    this.answered = new Promise((resolve) => (this.#onAnswered = resolve));
    frame.onMessage = (message) => this.#fromWidget(message);
    frame.onControl = (message) => this.#fromAgent(message);
  }

  show(): void {
    this.#isShown = true;
    this.frame.show();
    document.documentElement.style.colorScheme = this.#colorScheme;
    void delay(SIZE_GRACE_MS).then(() => this.#heldSize && this.#sendSize(this.#heldSize));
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
      if (progressToken !== undefined) this.frame.send({ ...message, params: { ...message.params, progressToken } });
      return;
    }
    const isRequest = message?.method !== undefined && message.id !== undefined;
    if (isRequest) this.#hostRequests.set(message.id, () => {});
    // What came before the handshake's answer is in that answer, or in the replay.
    if (this.state === "connected") this.frame.send(message);
    else if (isRequest || (this.state === "answered" && !message?.method?.startsWith("ui/notifications/tool-")))
      this.#outbox.push(message);
  }

  #fromAgent(message: FromAgent): void {
    if (message.type === "report") this.#options.onReport(message.report);
    else if (message.type === "user-input") this.#echoUntil = 0;
    else if (message.type === "restoring") {
      this.#restoring += message.active ? 1 : -1;
      this.#echoUntil = performance.now() + ECHO_WINDOW_MS;
    } else if (message.type === "color-scheme") {
      this.#colorScheme = message.value;
      if (this.#isShown) document.documentElement.style.colorScheme = message.value;
    }
  }

  #fromWidget(message: Message): void {
    const { session } = this.#options;
    const { id, method, params } = message ?? {};
    if (method === "ui/initialize") void this.#answerHandshake(message);
    else if (method === "ui/notifications/initialized") {
      this.state = "connected";
      for (const queued of [...session.replay(), ...this.#outbox.splice(0)]) this.frame.send(queued);
      this.#onConnected();
    } else if (method === "ui/notifications/size-changed") {
      if (this.#isShown) this.#sendSize(message);
      else this.#heldSize = message;
    } else if (method === "notifications/cancelled") {
      const requestId = this.#ownRequests.get(params?.requestId);
      if (requestId !== undefined) session.link.send({ ...message, params: { ...params, requestId } });
    } else if (method !== undefined && id !== undefined) void this.#forwardRequest(message, method);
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
    this.frame.send({ ...session.current(reply), id });
  }

  async #forwardRequest(request: Message, method: string): Promise<void> {
    const { session } = this.#options;
    const echo = HAS_EFFECT.test(method) ? this.#answerToEcho(request) : undefined;
    if (echo) return this.frame.send({ ...echo, id: request.id });

    const id = session.link.nextId();
    const meta = request.params?._meta as { progressToken?: unknown } | undefined;
    const params =
      meta?.progressToken === undefined ? request.params : { ...request.params, _meta: { ...meta, progressToken: id } };
    this.#ownRequests.set(request.id, id);
    this.#progressTokens.set(id, meta?.progressToken);
    const reply = await session.link.request(method, params, id);
    this.#ownRequests.delete(request.id);
    this.#progressTokens.delete(id);
    session.remember(request, reply);
    this.frame.send({ ...reply, id: request.id });
  }

  /** Restoring a field fires its handlers, and what those did for the user must not be done a second time. */
  #answerToEcho(request: Message): Message | undefined {
    if (performance.now() > this.#echoUntil) return undefined;
    const refusal: Message = {
      jsonrpc: "2.0",
      error: { code: -32000, message: "Not sent: live reload was only restoring a form field." },
    };
    return this.#options.session.earlierAnswer(request) ?? (this.#restoring > 0 ? refusal : undefined);
  }
}

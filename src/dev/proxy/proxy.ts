import { AS_BUILT, PLAIN_HEADER, pollIn } from "../../protocol/live-protocol.ts";
import { CANCELLED, type Caller, callerOf, DISCOVER, isAnswer, isRequest } from "../mcp/messages.ts";
import { ACCEPTED, type Reply } from "../mcp/reply.ts";
import type { McpRequest } from "../mcp/request.ts";
import type { DevSession } from "../session.ts";
import { deliver, isStanding } from "../upstream/deliver.ts";
import { withCapabilities, withFilesAllowed, withTools, withWidgetFiles } from "./additions.ts";
import { replyAsBuilt } from "./built-reads.ts";
import { loggingCall } from "./call-log.ts";
import { LiveChannel } from "./live-channel.ts";
import { openStandingStream } from "./standing-stream.ts";
import { WidgetReads } from "./widget-reads.ts";

/** Stands between every client and the server. It answers for widgets and live reload, and passes the rest on. */
export class McpProxy {
  readonly #session: DevSession;
  readonly #reads: WidgetReads;
  readonly #channel: LiveChannel;

  constructor(session: DevSession) {
    this.#session = session;
    this.#reads = new WidgetReads(session, (request) => this.#forward(request));
    this.#channel = new LiveChannel(session, this.#reads);
  }

  /** Never rejects for what the server does. The caller aborts the request's signal when it is done with the reply. */
  async handle(given: McpRequest): Promise<Reply> {
    const { client, message } = given;
    const { [PLAIN_HEADER]: plain, ...headers } = given.headers;
    const request = { ...given, headers, signal: cancellable(given), address: plain ? undefined : given.address };
    if (message.method === "initialize" || callerOf(message)) client?.remember(message);
    const caller = callerOf(message) ?? client?.caller;
    if (!plain) this.#session.hosts.observe(message, caller);

    const reply = await this.#route(request, plain?.toString(), caller);
    // Only now, or a copy that is told the handshake would hear this message twice.
    if (reply.status < 400) client?.remember(message);
    return reply;
  }

  async #route(request: McpRequest, plain: string | undefined, caller: Caller | undefined): Promise<Reply> {
    const { message } = request;
    const session = this.#session;
    const isLive = session.isLive && !plain;
    if (isAnswer(message) || message.method === CANCELLED) return this.#toRunningCall(request);
    if (isStanding(request)) return openStandingStream(session, request);
    const asked = isLive ? pollIn(message) : undefined;
    if (asked) return this.#channel.answer(request, asked.uri, asked.poll);
    if (message.method === "resources/read" && String(message.params?.uri).startsWith("ui://")) {
      if (isLive) return this.#channel.readShell(request);
      const read = await this.#reads.read(request);
      return plain === AS_BUILT ? replyAsBuilt(session, request, read) : read.reply();
    }
    if (message.method === "tools/call") return loggingCall(session.terminal, request, () => this.#forward(request));

    const reply = await this.#forward(request);
    switch (message.method) {
      case "initialize":
      case DISCOVER:
        return withCapabilities(request, reply);
      case "tools/list":
        // A host without apps ignores visibility, and would offer our tool to the model.
        return withTools(session, request, reply, isLive && caller?.supportsApps !== false);
      case "resources/list":
      case "resources/templates/list":
        return withFilesAllowed(
          session,
          request,
          session.isForeign ? await withWidgetFiles(session, request, reply) : reply,
        );
      default:
        return reply;
    }
  }

  async #forward(request: McpRequest): Promise<Reply> {
    await this.#session.settled();
    const reply = await deliver(this.#session.supervisor, request);
    this.#reads.noteAuth(request, reply);
    return reply;
  }

  /** A save may be waiting for that call to end, so this must not wait for the save. */
  async #toRunningCall(request: McpRequest): Promise<Reply> {
    const { client, message } = request;
    const reply = await this.#session.supervisor.deployment?.server.send(request).catch(() => undefined);
    if (message.method === CANCELLED && (reply?.status ?? 0) < 400)
      client?.running.get(message.params?.requestId as string)?.abort(message.params?.reason);
    return reply ?? ACCEPTED;
  }
}

/** The request's signal, which its client's `notifications/cancelled` now aborts too. */
function cancellable({ client, message, signal }: McpRequest): AbortSignal {
  if (!client || !isRequest(message)) return signal;
  const control = new AbortController();
  client.running.set(message.id, control);
  signal.addEventListener("abort", () => {
    if (client.running.get(message.id) === control) client.running.delete(message.id);
    control.abort();
  });
  return control.signal;
}

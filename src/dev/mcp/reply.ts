import type { OutgoingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";
import { createParser } from "eventsource-parser";
import { isRpcResponse, parseRpc, type Rpc } from "./messages.ts";

/** What comes back for an `ProxyRequest`: a whole body, or a stream of server-sent events. */
export interface Reply {
  status: number;
  headers: OutgoingHttpHeaders;
  body?: Buffer | string;
  /** Each is the untouched text of one event. */
  events?: AsyncIterable<string> | string[];
}

/** A reply that has been read as far as its answer. */
export interface Answered {
  reply: Reply;
  /** Undefined if the reply holds none, as in a refusal by HTTP. */
  answer?: Rpc;
  /** The same reply with another answer. */
  with(answer: Rpc): Reply;
}

export const ACCEPTED: Reply = { status: 202, headers: {} };

export function jsonReply(message: Rpc, status = 200): Reply {
  return { status, headers: { "content-type": "application/json" }, body: JSON.stringify(message) };
}

export function streamReply(events: Reply["events"]): Reply {
  return { status: 200, headers: { "content-type": "text/event-stream" }, events };
}

export function toSseEvent(message: Rpc): string {
  return `event: message\ndata: ${JSON.stringify(message)}\n\n`;
}

export function parseSseEvent(event: string): Rpc | undefined {
  let message: Rpc | undefined;
  createParser({ onEvent: ({ data }) => (message = parseRpc(data)) }).feed(event);
  return message;
}

/** Cuts a stream at the ends of its events, so that dev can put its own between them. */
export async function* splitEvents(stream: Readable): AsyncGenerator<string> {
  let unfinished = "";
  for await (const chunk of stream.setEncoding("utf8")) {
    unfinished += chunk;
    for (let end = /\n\r?\n/.exec(unfinished); end; end = /\n\r?\n/.exec(unfinished)) {
      const length = end.index + end[0].length;
      yield unfinished.slice(0, length);
      unfinished = unfinished.slice(length);
    }
  }
}

export async function* messagesIn({ body, events }: Reply): AsyncGenerator<Rpc> {
  const whole = body && parseRpc(body.toString());
  if (whole) yield whole;
  for await (const event of events ?? []) {
    const message = parseSseEvent(event);
    if (message) yield message;
  }
}

export async function readAnswer(reply: Reply): Promise<Answered> {
  if (!reply.events) {
    const message = parseRpc(reply.body?.toString() ?? "");
    const answer = message?.jsonrpc && isRpcResponse(message) ? message : undefined;
    return { reply, answer, with: (other) => ({ ...reply, status: 200, body: JSON.stringify(other) }) };
  }
  const earlier: string[] = [];
  const endingIn = (...last: string[]): Reply => ({ ...reply, events: [...earlier, ...last] });
  const withAnswer = (other: Rpc): Reply => endingIn(toSseEvent(other));
  for await (const event of reply.events) {
    const answer = parseSseEvent(event);
    if (answer && isRpcResponse(answer)) return { reply: endingIn(event), answer, with: withAnswer };
    earlier.push(event);
  }
  return { reply: endingIn(), with: withAnswer };
}

// Puts the page's own WebSocket messages and HTTP requests under the guard, unless their method only reads.
import { SAFE_METHOD } from "../../../protocol/constants.ts";
import { currentStack, requestStacks, spyOn } from "../../probe/spy.ts";
import { type GuardWrite, guardCall, type Write } from "./write.ts";

const MAX_STACKS = 100;

interface StoredResponse {
  status: number;
  headers: [string, string][];
  body: string;
}

type Describe = (method: string, url: string | URL, body: unknown) => Write | undefined;

function textOf(body: unknown): string | undefined {
  return body == null || typeof body === "string" || body instanceof URLSearchParams ? String(body ?? "") : undefined;
}

async function store(response: Response): Promise<StoredResponse | undefined> {
  if (!response.ok) return undefined;
  // Throws for a body that isn't text, which is then not replayed.
  const body = new TextDecoder("utf-8", { fatal: true }).decode(await response.clone().arrayBuffer());
  return { status: response.status, headers: [...response.headers], body };
}

function restore(answer: unknown): Response {
  const { body, ...init } = answer as StoredResponse;
  return new Response(body || null, init);
}

function guardFetch(guard: GuardWrite, describe: Describe): void {
  const nativeFetch = window.fetch.bind(window);
  window.fetch = async (input, init) => {
    const request = input instanceof Request ? input : undefined;
    // A Request's body is a stream, which can't be compared.
    const body = init?.body ?? (request && (request.body ?? request));
    const write = describe(init?.method ?? request?.method ?? "GET", request?.url ?? String(input), body);
    if (!write) return nativeFetch(input, init);
    const headers = [...new Headers(init?.headers)];
    const key = textOf(body) === undefined ? undefined : JSON.stringify([write.name, write.detail, headers]);
    // Made now, as the widget may change the body before the request is sent.
    const copy = new Request(input, init);
    return guardCall(guard, { ...write, key }, { send: () => nativeFetch(copy), record: store, replay: restore });
  };
}

function guardXhr(guard: GuardWrite, describe: Describe): void {
  const { prototype } = XMLHttpRequest;
  const { send } = prototype;
  const opened = new WeakMap<XMLHttpRequest, unknown[]>();
  spyOn(prototype, "open", (xhr, ...args) => opened.set(xhr, args));
  spyOn(prototype, "abort", (xhr) => opened.delete(xhr));
  prototype.send = function (body) {
    const args = opened.get(this);
    const [method, url, isAsync = true] = args ?? [];
    const write = args && describe(String(method), String(url), body);
    if (!write || !isAsync) return send.call(this, body);
    const fail = (): void => {
      for (const type of ["error", "loadend"]) this.dispatchEvent(new ProgressEvent(type));
    };
    guard(write, {
      send: async () => void (opened.get(this) === args && send.call(this, body)),
      replay: fail,
      skip: fail,
    });
  };
}

function guardBeacons(guard: GuardWrite, describe: Describe): void {
  const nativeSend = navigator.sendBeacon.bind(navigator);
  navigator.sendBeacon = (url, body) => {
    const write = describe("POST", url, body);
    if (!write) return nativeSend(url, body);
    guard({ ...write, isBeacon: true }, { send: async () => void nativeSend(url, body), replay() {}, skip() {} });
    return true;
  };
}

/** A message has no method, so any may be a write. Nor has it an answer to replay. */
function guardSockets(guard: GuardWrite): void {
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (data) {
    if (this.readyState !== WebSocket.OPEN) return send.call(this, data);
    const name = `WebSocket ${this.url.replace(/\?.*/, "")}`;
    const text = textOf(data);
    const write = { name, detail: text ?? "", key: text && JSON.stringify([name, text]) };
    // The widget may reuse a buffer before it is sent.
    const copy = text ?? structuredClone(data);
    guard(write, { send: async () => void send.call(this, copy), replay() {}, skip() {} });
  };
}

/** Requests to addresses under `ownApi` are the host's, where it shares the page. */
export function guardNetworkWrites(guard: GuardWrite, ownApi?: string): void {
  const describe: Describe = (method, url, body) => {
    const address = URL.parse(url, document.baseURI) ?? undefined;
    if (!address || (ownApi && address.href.startsWith(ownApi))) return undefined;
    if (requestStacks.size >= MAX_STACKS) requestStacks.clear();
    requestStacks.set(address.href, currentStack());
    if (SAFE_METHOD.test(method)) return undefined;
    const name = `${method.toUpperCase()} ${address.origin}${address.pathname}`;
    return { name, url: address.href, detail: `${address.search} ${textOf(body) ?? ""}`.trim() };
  };
  for (const install of [guardFetch, guardXhr, guardBeacons, guardSockets]) install(guard, describe);
}

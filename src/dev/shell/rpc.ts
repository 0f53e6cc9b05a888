/** Any JSON-RPC message, loosely: the shell passes on what it doesn't know. */
export interface Message {
  jsonrpc?: "2.0";
  id?: string | number;
  method?: string;
  params?: Record<string, unknown>;
  result?: Record<string, unknown>;
  error?: { code: number; message: string };
}

export const METHOD_NOT_FOUND = -32601;

export function delay(ms: number): Promise<undefined> {
  return new Promise((resolve) => setTimeout(resolve, ms, undefined));
}

export function hostNameIn(handshake: Message["result"]): string | undefined {
  return (handshake?.hostInfo as { name?: string } | undefined)?.name;
}

/** The shell's one connection to the host. It numbers every request, so that ids from two frames never clash. */
export class HostLink {
  /** Gets all but the replies to `request`. */
  onMessage: (message: Message) => void = () => {};
  /** Where the host's messages come from, as a widget would see it. */
  origin = "";
  readonly #waiting = new Map<unknown, (reply: Message) => void>();
  #lastId = 0;

  constructor() {
    addEventListener("message", ({ source, data, origin }: MessageEvent<Message>) => {
      if (source !== window.parent) return;
      this.origin = origin;
      const resolve = data?.method === undefined ? this.#waiting.get(data?.id) : undefined;
      if (!resolve) return this.onMessage(data);
      this.#waiting.delete(data.id);
      resolve(data);
    });
  }

  nextId(): number {
    return ++this.#lastId;
  }

  send(message: Message): void {
    window.parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  }

  request(method: string, params: Message["params"], id: number = this.nextId()): Promise<Message> {
    this.send({ id, method, ...(params && { params }) });
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }
}

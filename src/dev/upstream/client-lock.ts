import { EventEmitter, once } from "node:events";

/** A lock that one client holds at a time, for any number of its requests. */
export class ClientLock {
  readonly #events = new EventEmitter().setMaxListeners(0);
  #owner: object | undefined;
  #holds = 0;

  /** Resolves with the function that releases this hold. Rejects if the signal aborts first. */
  async acquire(client: object, signal: AbortSignal): Promise<() => void> {
    while (this.#holds > 0 && this.#owner !== client) await once(this.#events, "free", { signal });
    this.#owner = client;
    this.#holds++;
    return () => {
      if (--this.#holds === 0) this.#events.emit("free");
    };
  }
}

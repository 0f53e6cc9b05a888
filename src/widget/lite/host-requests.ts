import type { Progress, RequestOptions } from "@modelcontextprotocol/client";
import type { HostLink, Message } from "../host-link.ts";

const DEFAULT_TIMEOUT_MS = 60_000;

// Errors have the official SDK's names and codes, so that code which tells them apart works on both runtimes.
function protocolError({ message, code, data }: NonNullable<Message["error"]>): Error {
  return Object.assign(new Error(message), { name: "ProtocolError", code, data });
}

function timeoutError(reason: string): Error {
  return Object.assign(new Error(reason), { name: "SdkError", code: "REQUEST_TIMEOUT" });
}

/** Requests to the host that time out, can be aborted, and report progress. */
export class HostRequests {
  readonly #link: HostLink;
  readonly #progressListeners = new Map<number, (progress: Progress) => void>();

  constructor(link: HostLink) {
    this.#link = link;
  }

  /** Takes the parameters of a progress notification. */
  onProgress({ progressToken, ...progress }: Record<string, unknown>): void {
    this.#progressListeners.get(Number(progressToken))?.(progress as Progress);
  }

  async send<Result>(method: string, params: object, options: RequestOptions = {}): Promise<Result> {
    const { signal, onprogress, timeout = DEFAULT_TIMEOUT_MS, maxTotalTimeout, resetTimeoutOnProgress } = options;
    if (signal?.aborted) throw timeoutError(String(signal.reason));
    const id = this.#link.nextId();
    const sent = {
      ...params,
      ...(onprogress && { _meta: { ...(params as { _meta?: object })._meta, progressToken: id } }),
    };
    const reply = this.#link.request(method, sent, id);
    const startedAt = Date.now();

    let reject: (error: Error) => void;
    const cancelled = new Promise<never>((_resolve, rejectWith) => (reject = rejectWith));
    const cancel = (reason: string): void => {
      this.#link.send({ method: "notifications/cancelled", params: { requestId: id, reason } });
      reject(timeoutError(reason));
    };
    const onAbort = (): void => cancel(String(signal?.reason));
    const startTimer = (): ReturnType<typeof setTimeout> => setTimeout(() => cancel("Request timed out"), timeout);

    let timer = startTimer();
    signal?.addEventListener("abort", onAbort);
    this.#progressListeners.set(id, (progress) => {
      if (resetTimeoutOnProgress) {
        if (maxTotalTimeout && Date.now() - startedAt >= maxTotalTimeout)
          return cancel("Maximum total timeout exceeded");
        clearTimeout(timer);
        timer = startTimer();
      }
      onprogress?.(progress);
    });

    try {
      const { result = {}, error } = await Promise.race([reply, cancelled]);
      if (error) throw protocolError(error);
      return result as Result;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", onAbort);
      this.#progressListeners.delete(id);
    }
  }
}

import { deadline } from "../../../protocol/deadline.ts";
import { isOwnMachine } from "../../../protocol/loopback.ts";
import {
  type ExitInfo,
  NotDeliveredError,
  type RunningServer,
  type Source,
  type StartOptions,
  type StartResult,
} from "../upstream.ts";
import { HttpServer } from "./http-server.ts";
import { isListening, stopsListening, untilListening } from "./listening.ts";
import { shownUrl } from "./shown-url.ts";

/** How long requests wait for a server that has not been up yet. */
const FIRST_WAIT_MS = 3000;
/** A server with its own watcher is down for a while at each save. Requests wait this long for it. */
export const RESTART_WAIT_MS: number = deadline("ownRestart", 10_000);
/** How soon after a save such a watcher stops the server. */
const WATCHER_DELAY_MS = deadline("ownWatcher", 2000);
export const HEARTBEAT_MS = 500;

/** A server whose process dev doesn't hold. It counts as ended once it is seen to have stopped listening. */
export function serverAt(url: URL): RunningServer {
  const server = new HttpServer(url);
  const over = new AbortController();
  const exit: ExitInfo = { reason: `${shownUrl(url)} has stopped listening.`, isExpected: true };
  return {
    ended: new Promise((resolve) => over.signal.addEventListener("abort", () => resolve(exit))),
    stop: async () => over.abort(),
    send: (request) =>
      server.send(request).catch((error: unknown) => {
        if (error instanceof NotDeliveredError) over.abort();
        throw error;
      }),
    async stopsSoon() {
      if (!isOwnMachine(url.hostname)) return false;
      const done = new AbortController();
      const giveUp = (): void => done.abort();
      const timer = setTimeout(giveUp, WATCHER_DELAY_MS);
      over.signal.addEventListener("abort", giveUp, { signal: done.signal });
      if (!over.signal.aborted && (await stopsListening(url, done.signal))) over.abort();
      clearTimeout(timer);
      giveUp();
      return over.signal.aborted;
    },
  };
}

/** Its owner may stop it at any time. */
function withHeartbeat(server: RunningServer, url: URL): RunningServer {
  if (!isOwnMachine(url.hostname)) return server;
  const heartbeat = setInterval(async () => (await isListening(url)) || server.stop(), HEARTBEAT_MS).unref();
  void server.ended.then(() => clearInterval(heartbeat));
  return server;
}

export function urlSource(url: URL): Source {
  let waitMs = FIRST_WAIT_MS;
  async function start({ signal, isRetry }: StartOptions): Promise<StartResult> {
    const giveUpAt = performance.now() + waitMs;
    if (!(await untilListening(url, () => isRetry || signal.aborted || performance.now() > giveUpAt)))
      return {
        outcome: "failed",
        cause: `Nothing listens at ${shownUrl(url)}. Start your server, or correct that URL.`,
      };
    waitMs = RESTART_WAIT_MS;
    return { outcome: "started", server: withHeartbeat(serverAt(url), url) };
  }
  return {
    isExternal: true,
    recoveryHint: "Dev connects as soon as it answers.",
    prepare: async () => ({ start }),
    dependsOn: () => false,
    retryDelayMs: () => HEARTBEAT_MS,
  };
}

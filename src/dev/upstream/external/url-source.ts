import { setTimeout as delay } from "node:timers/promises";
import { isOwnMachine } from "../../../protocol/loopback.ts";
import {
  type ExitInfo,
  NotDeliveredError,
  type RunningServer,
  type Source,
  type StartOptions,
  type StartResult,
} from "../upstream.ts";
import { HttpServer, isListening } from "./http-server.ts";

/** A server with its own watcher is briefly down at each save. Requests wait this long for it. */
const GRACE_MS = 3000;
const POLL_MS = 25;
const HEARTBEAT_MS = 500;

/** Names a server without the parts of its address that can hold a token. */
export function shownUrl(url: URL): string {
  return `${url.origin}${url.pathname}`;
}

/** Resolves with true once the server listens, or with false if `shouldGiveUp` says so first. */
export async function untilListening(url: URL, shouldGiveUp: () => boolean): Promise<boolean> {
  while (!(await isListening(url))) {
    if (shouldGiveUp()) return false;
    await delay(POLL_MS);
  }
  return true;
}

/** A server that dev did not start. It counts as ended when it stops listening. */
function watchedServer(url: URL): RunningServer {
  const server = new HttpServer(url);
  let end = (): void => {};
  const ended = new Promise<ExitInfo>((resolve) => {
    const check = async (): Promise<unknown> => (await isListening(url)) || end();
    const heartbeat = isOwnMachine(url.hostname) ? setInterval(check, HEARTBEAT_MS).unref() : undefined;
    end = () => {
      clearInterval(heartbeat);
      resolve({ reason: `${shownUrl(url)} has stopped listening.`, isExpected: true });
    };
  });
  return {
    ended,
    stop: async () => end(),
    send: (request) =>
      server.send(request).catch((error: unknown) => {
        if (error instanceof NotDeliveredError) end();
        throw error;
      }),
  };
}

export function urlSource(url: URL): Source {
  async function start({ signal, isRetry }: StartOptions): Promise<StartResult> {
    const deadline = performance.now() + GRACE_MS;
    const shouldGiveUp = (): boolean => isRetry || signal.aborted || performance.now() > deadline;
    if (await untilListening(url, shouldGiveUp)) return { outcome: "started", server: watchedServer(url) };
    return { outcome: "failed", cause: `Nothing listens at ${shownUrl(url)}. Start your server, or correct that URL.` };
  }
  return {
    isExternal: true,
    recoveryHint: "Dev connects as soon as it answers.",
    prepare: async () => ({ start }),
    dependsOn: () => false,
    retryDelayMs: () => HEARTBEAT_MS,
  };
}

// Whether a server is there, told by TCP alone: it gets no request, and logs nothing.
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { setTimeout as delay } from "node:timers/promises";

const CONNECT_DEADLINE_MS = 3000;
const START_POLL_MS = 25;
const STOP_POLL_MS = 100;

export function portOf(url: URL): number {
  return Number(url.port || (url.protocol === "https:" ? 443 : 80));
}

function connectTo(url: URL): Socket {
  return connect({ host: url.hostname.replace(/^\[|\]$/g, ""), port: portOf(url) });
}

export async function isListening(url: URL): Promise<boolean> {
  const socket = connectTo(url);
  const isConnected = await once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_DEADLINE_MS) }).then(
    () => true,
    () => false,
  );
  socket.destroy();
  return isConnected;
}

/** Resolves with true once the server listens, or with false if `shouldGiveUp` says so first. */
export async function untilListening(url: URL, shouldGiveUp: () => boolean): Promise<boolean> {
  while (!(await isListening(url))) {
    if (shouldGiveUp()) return false;
    await delay(START_POLL_MS);
  }
  return true;
}

/**
 * Resolves with true if the server stops before the signal aborts. That takes two signs. Under uvicorn's reloader the
 * port stays open, and only connections close. A graceful shutdown closes the port, and waits for the connections.
 */
export async function stopsListening(url: URL, signal: AbortSignal): Promise<boolean> {
  const socket = connectTo(url);
  const closed = new Promise((resolve) => socket.on("error", resolve).on("close", resolve).resume());
  try {
    while (!signal.aborted) {
      await Promise.race([closed, delay(STOP_POLL_MS, undefined, { signal }).catch(() => {})]);
      if (!signal.aborted && (socket.destroyed || !(await isListening(url)))) return true;
    }
    return false;
  } finally {
    socket.destroy();
  }
}

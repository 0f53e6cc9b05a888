import { once } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";

const MAX_QUEUED = 100;
const queued = new WeakMap<Socket, number>();

/**
 * Holds a pipelined request until the replies before it are sent. Node would start them all at once, and keep every
 * reply in memory for a client that doesn't read.
 */
export async function waitForTurn({ socket }: IncomingMessage, response: ServerResponse): Promise<void> {
  const count = (queued.get(socket) ?? 0) + 1;
  queued.set(socket, count);
  if (count > MAX_QUEUED) socket.destroy();
  await once(response, "socket");
  queued.set(socket, (queued.get(socket) ?? 1) - 1);
}

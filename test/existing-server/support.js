import { once } from "node:events";
import { createServer } from "node:net";
import { delimiter, dirname } from "node:path";
import { installed } from "../outside/hosts/installed.js";

/** A Python with the official SDK. */
export const python = installed("Python's MCP SDK", ".cache/python/bin/python3");

/** An environment in which `python3` is that one. */
export const withPython = { PATH: dirname(python) + delimiter + process.env.PATH };

/** For a server that can't choose its own port and say which. */
export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

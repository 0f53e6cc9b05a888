import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { UserError } from "./user-error.ts";

export interface ListenOptions {
  host: string;
  /** A port that the user asked for: no other is taken. 0 means any. */
  port?: number;
  /** Where the search for a free port starts when `port` is left out. */
  defaultPort: number;
  /** One that the search passes over, as another program is about to take it. */
  avoidedPort?: number;
}

const PORTS_TRIED = 100;

/** Binds the server and gives its origin, such as `http://127.0.0.1:3000`. */
export async function listen(server: Server, { host, port, defaultPort, avoidedPort }: ListenOptions): Promise<string> {
  for (let candidate = port ?? defaultPort; ; candidate++) {
    if (port === undefined && candidate === avoidedPort) continue;
    try {
      await once(server.listen(candidate, host), "listening");
      const bound = server.address() as AddressInfo;
      const name = ["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : host;
      return `http://${name.includes(":") ? `[${name}]` : name}:${bound.port}`;
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code !== "EADDRINUSE")
        throw new UserError(`Cannot listen on ${host}:${candidate} (${message}). Check --host and --port.`);
      if (port !== undefined || candidate >= defaultPort + PORTS_TRIED) {
        throw new UserError(`Port ${candidate} is in use. Stop what is running there, or choose another with --port.`);
      }
    }
  }
}

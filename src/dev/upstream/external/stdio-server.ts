import { createInterface } from "node:readline";
import { Client } from "../../mcp/client.ts";
import { DISCOVER, envelopeFor, METHOD_NOT_FOUND, modernVersionOf, parseRpc, rpcError } from "../../mcp/messages.ts";
import { internalRequest, type ProxyRequest, withMessage } from "../../mcp/request.ts";
import { bufferResponse } from "../../mcp/response.ts";
import { StdioMultiplexer } from "../stdio-multiplexer.ts";
import type { ExitInfo, RunningServer } from "../upstream.ts";
import type { Program } from "./program.ts";

/** Some servers of the 2025 era never answer what they don't know. */
const DISCOVER_DEADLINE_MS = 10_000;

interface Connection {
  program: Program;
  multiplexer: StdioMultiplexer;
}

function connect(program: Program): Connection {
  const multiplexer = new StdioMultiplexer(
    (message) => program.input.write(`${JSON.stringify(message)}\n`),
    (text) => program.terminal.log("server", text, "warn"),
  );
  createInterface({ input: program.output }).on("line", (line) => {
    const message = parseRpc(line);
    if (message?.jsonrpc) multiplexer.receive(message);
    else if (line.trim()) program.print(`${line}\n`);
  });
  void program.exited.then(() => multiplexer.close());
  return { program, multiplexer };
}

/**
 * An external MCP server on stdio. A connection's first message fixes its protocol version, so 2026-07-28 clients get a
 * second process, if the server supports them.
 */
export class StdioServer implements RunningServer {
  readonly ended: Promise<ExitInfo>;
  readonly #runQuietly: () => Program;
  readonly #legacy: Connection;
  readonly #programs: Program[] = [];
  #modern: Promise<Connection | undefined> | undefined;
  #onExit: (reason: string) => void = () => {};

  constructor(first: Program, runQuietly: () => Program) {
    this.#runQuietly = runQuietly;
    this.#programs.push(first);
    this.#legacy = connect(first);
    const exit = new Promise<string>((resolve) => (this.#onExit = resolve));
    void first.exited.then(this.#onExit);
    this.ended = exit.then(async (reason) => {
      await this.stop();
      return { reason };
    });
  }

  /** Resolves with whether it answers a handshake, even with a refusal. */
  async answers(signal: AbortSignal): Promise<boolean> {
    const client = Client.synthetic({ supportsApps: true });
    const request = internalRequest({ via: "stdio", client, headers: {}, signal });
    return this.send(withMessage(request, { jsonrpc: "2.0", id: 0, method: "ping" })).then(
      () => true,
      () => false,
    );
  }

  async send(request: ProxyRequest): Promise<Response> {
    if (!modernVersionOf(request.message)) return this.#legacy.multiplexer.send(request);
    this.#modern ??= this.#connectModern();
    const connection = await this.#modern;
    if (connection) return connection.multiplexer.send(request);
    return Response.json(
      rpcError(request.message, "The server speaks only the 2025 versions of MCP.", METHOD_NOT_FOUND),
    );
  }

  async stop(): Promise<void> {
    await Promise.all(this.#programs.map((program) => program.stop()));
  }

  async #connectModern(): Promise<Connection | undefined> {
    // Python's SDK 1 prints hundreds of lines about a request that it doesn't know.
    const connection = connect(this.#runQuietly());
    this.#programs.push(connection.program);
    const [initialize = {}] = Client.synthetic({ supportsApps: true }).handshake;
    const request = internalRequest({ via: "stdio", headers: {}, signal: AbortSignal.timeout(DISCOVER_DEADLINE_MS) });
    const probe = withMessage(request, {
      jsonrpc: "2.0",
      id: 0,
      method: DISCOVER,
      params: { _meta: envelopeFor(initialize) },
    });
    const buffered = await connection.multiplexer.send(probe).then(bufferResponse, () => undefined);
    if (!buffered?.answer?.result) return void connection.program.stop();
    connection.program.unmute();
    void connection.program.exited.then(this.#onExit);
    return connection;
  }
}

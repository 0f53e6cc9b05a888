import { createInterface } from "node:readline";
import { Client } from "../../mcp/client.ts";
import { DISCOVER, envelopeFor, errorFor, METHOD_NOT_FOUND, modernVersionOf, parseRpc } from "../../mcp/messages.ts";
import { jsonReply, type Reply, readAnswer } from "../../mcp/reply.ts";
import { localRequest, type McpRequest, withMessage } from "../../mcp/request.ts";
import type { Ending, RunningServer } from "../upstream.ts";
import { Wire } from "../wire.ts";
import type { Program } from "./program.ts";

/** Some servers of the 2025 era never answer what they don't know. */
const DISCOVER_DEADLINE_MS = 10_000;

interface Connection {
  program: Program;
  wire: Wire;
}

function connect(program: Program): Connection {
  const wire = new Wire(
    (message) => program.input.write(`${JSON.stringify(message)}\n`),
    (text) => program.terminal.log("server", text, "warn"),
  );
  createInterface({ input: program.output }).on("line", (line) => {
    const message = parseRpc(line);
    if (message?.jsonrpc) wire.receive(message);
    else if (line.trim()) program.print(`${line}\n`);
  });
  void program.exited.then(() => wire.close());
  return { program, wire };
}

/**
 * Someone else's MCP server on stdio. A connection keeps to the era of its first message, so clients of 2026-07-28 get
 * a process of their own, if the server speaks that.
 */
export class StdioServer implements RunningServer {
  readonly ended: Promise<Ending>;
  readonly #runQuietly: () => Program;
  readonly #legacy: Connection;
  readonly #programs: Program[] = [];
  #modern: Promise<Connection | undefined> | undefined;
  #onExit: (how: string) => void = () => {};

  constructor(first: Program, runQuietly: () => Program) {
    this.#runQuietly = runQuietly;
    this.#programs.push(first);
    this.#legacy = connect(first);
    const exit = new Promise<string>((resolve) => (this.#onExit = resolve));
    void first.exited.then(this.#onExit);
    this.ended = exit.then(async (how) => {
      await this.stop();
      return { how };
    });
  }

  /** Resolves with whether it answers a handshake, even with a refusal. */
  async answers(signal: AbortSignal): Promise<boolean> {
    const client = Client.posingAs({ supportsApps: true });
    const request = localRequest({ via: "stdio", client, headers: {}, signal });
    return this.send(withMessage(request, { jsonrpc: "2.0", id: 0, method: "ping" })).then(
      () => true,
      () => false,
    );
  }

  async send(request: McpRequest): Promise<Reply> {
    if (!modernVersionOf(request.message)) return this.#legacy.wire.send(request);
    this.#modern ??= this.#connectModern();
    const connection = await this.#modern;
    if (connection) return connection.wire.send(request);
    return jsonReply(errorFor(request.message, "The server speaks only the 2025 versions of MCP.", METHOD_NOT_FOUND));
  }

  async stop(): Promise<void> {
    await Promise.all(this.#programs.map((program) => program.stop()));
  }

  async #connectModern(): Promise<Connection | undefined> {
    // Python's SDK 1 prints hundreds of lines about a request that it doesn't know.
    const connection = connect(this.#runQuietly());
    this.#programs.push(connection.program);
    const [initialize = {}] = Client.posingAs({ supportsApps: true }).handshake;
    const request = localRequest({ via: "stdio", headers: {}, signal: AbortSignal.timeout(DISCOVER_DEADLINE_MS) });
    const probe = withMessage(request, {
      jsonrpc: "2.0",
      id: 0,
      method: DISCOVER,
      params: { _meta: envelopeFor(initialize) },
    });
    const answered = await connection.wire.send(probe).then(readAnswer, () => undefined);
    if (!answered?.answer?.result) return void connection.program.stop();
    connection.program.unmute();
    void connection.program.exited.then(this.#onExit);
    return connection;
  }
}

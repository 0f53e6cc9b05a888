import { randomUUID } from "node:crypto";
import { APP_MIME_TYPE, UI_EXTENSION } from "../../protocol/constants.ts";
import { type ClientInfo, clientInfoOf, envelopeFor, LEGACY_VERSION, type Rpc } from "./messages.ts";

const OWN_SESSION_ID = /^(apps|text)-[^.]*(?:\.(.*))?$/;
const INITIALIZED: Rpc = { jsonrpc: "2.0", method: "notifications/initialized" };

/** What dev stores about one client, so that its connection survives server restarts. */
export class Client {
  clientInfo: ClientInfo | undefined;
  /** The version that its handshake agreed on. */
  protocolVersion: string | undefined;
  /** Its requests in flight, by id, so that they can be cancelled. */
  readonly running = new Map<Rpc["id"], AbortController>();
  readonly #handshake = new Map<string, Rpc>();

  /** A client whose real handshake is unknown. It declares every capability, as some servers keep their first one. */
  static synthetic({ name = "mcp-app", supportsApps }: ClientInfo): Client {
    const apps = supportsApps && { extensions: { [UI_EXTENSION]: { mimeTypes: [APP_MIME_TYPE] } } };
    const capabilities = { elicitation: { form: {}, url: {} }, sampling: {}, ...apps };
    const params = { protocolVersion: LEGACY_VERSION, clientInfo: { name, version: "0" }, capabilities };
    const client = new Client();
    client.remember({ jsonrpc: "2.0", id: 0, method: "initialize", params });
    client.remember(INITIALIZED);
    return client;
  }

  /** Restores a client from a session id that an earlier run of dev issued. Undefined for a server's own id. */
  static fromSessionId(id: string): Client | undefined {
    const [, kind, name = ""] = OWN_SESSION_ID.exec(id) ?? [];
    if (!kind) return undefined;
    return Client.synthetic({
      name: Buffer.from(name, "base64url").toString() || undefined,
      supportsApps: kind === "apps",
    });
  }

  /** The id encodes the client's info, so that a session survives a restart of dev. */
  newSessionId(): string {
    const name = Buffer.from(String(this.clientInfo?.name ?? "").slice(0, 80)).toString("base64url");
    return `${this.clientInfo?.supportsApps ? "apps" : "text"}-${randomUUID()}.${name}`;
  }

  /** The messages of a 2025-era client that must be replayed to a restarted server, `initialize` first. */
  get handshake(): Rpc[] {
    return [...this.#handshake.values()];
  }

  remember(message: Rpc): void {
    const { method, params } = message;
    this.clientInfo = clientInfoOf(message) ?? this.clientInfo;
    if (method === "initialize" || method === INITIALIZED.method || method === "logging/setLevel")
      this.#handshake.set(String(method), message);
    if (method === "resources/subscribe") this.#handshake.set(`subscribe ${params?.uri}`, message);
    if (method === "resources/unsubscribe") this.#handshake.delete(`subscribe ${params?.uri}`);
  }
}

/** The `_meta` of dev's own 2026-07-28 requests. */
export function ownEnvelope(version?: string): Record<string, unknown> {
  return envelopeFor(Client.synthetic({ supportsApps: true }).handshake[0] ?? {}, version);
}

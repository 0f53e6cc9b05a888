/** A request that is turned away. The message goes to the caller and to the log, so it holds no token or argument. */
export class Refusal extends Error {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly code: number;

  constructor(status: number, message: string, headers: Record<string, string> = {}, code = -32000) {
    super(message);
    this.status = status;
    this.headers = headers;
    this.code = code;
  }

  toResponse(): Response {
    const { status, headers, code, message } = this;
    return Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status, headers });
  }
}

const PROBE_DEADLINE_MS = 3000;

/** The statuses with which a web server says that it has no such route. */
export const NO_ROUTE_STATUSES: readonly number[] = [404, 405];

/** Sends a GET that accepts an event stream. */
type OpenStream = (signal: AbortSignal) => Promise<Response>;

/** A server on the transport of 2024 starts its stream by naming where to POST. */
async function usesOldSse(openStream: OpenStream): Promise<boolean> {
  const done = new AbortController();
  const deadline = setTimeout(() => done.abort(), PROBE_DEADLINE_MS);
  try {
    const { headers, body } = await openStream(done.signal);
    if (!body || !headers.get("content-type")?.startsWith("text/event-stream")) return false;
    let text = "";
    for await (const chunk of body) {
      text += Buffer.from(chunk).toString();
      if (/^data:/m.test(text)) break;
    }
    return /^event: ?endpoint$/m.test(text);
  } catch {
    return false;
  } finally {
    clearTimeout(deadline);
    done.abort();
  }
}

/** The cause and the fix, for an address that answered a handshake with something other than MCP. */
export async function explainWrongEndpoint(status: number, openStream: OpenStream): Promise<string> {
  if (await usesOldSse(openStream))
    return "It uses MCP's old SSE transport, which mcp-app doesn't support. Serve Streamable HTTP, and give that URL (often /mcp).";
  const answer = status === 200 ? "a web page" : `HTTP ${status}`;
  return `It answers with ${answer}, not with MCP. Check that the URL is the server's MCP endpoint (often /mcp).`;
}

import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { bufferResponse } from "../../../src/dev/mcp/response.ts";
import { sseEvents, toSseEvent } from "../../../src/dev/mcp/sse.ts";
import { toWebResponse } from "../../../src/runtime/http/web-response.ts";

const PROGRESS = toSseEvent({ jsonrpc: "2.0", method: "notifications/progress" });
const ANSWER = { jsonrpc: "2.0", id: 1, result: { text: "é😀" } };

/** As Node's HTTP client would receive it, one byte at a time. */
function received(statusCode, text) {
  const headers = { "content-type": "text/event-stream", "set-cookie": ["a=1", "b=2"] };
  const body = Readable.from([...Buffer.from(text)].map((byte) => Buffer.of(byte)));
  return toWebResponse(Object.assign(body, { statusCode, headers }));
}

test("a stream's answer can be replaced, and its earlier events and headers are kept", async () => {
  const buffered = await bufferResponse(received(200, `: ping\r\n\r\n${PROGRESS}${toSseEvent(ANSWER)}`));
  expect(buffered.answer).toEqual(ANSWER);
  const other = { ...ANSWER, result: {} };
  const replaced = buffered.with(other);
  expect(await replaced.text()).toBe(`: ping\r\n\r\n${PROGRESS}${toSseEvent(other)}`);
  expect(replaced.headers.getSetCookie()).toEqual(["a=1", "b=2"]);
});

test("a 204 has no events, whatever its content type", async () => {
  const response = received(204, "");
  expect(response.status).toBe(204);
  expect((await sseEvents(response).next()).done).toBe(true);
});

import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { listen } from "../../../src/support/http/listen.ts";

const host = "127.0.0.1";

function newServer() {
  const server = createServer();
  onTestFinished(() => void server.close());
  return server;
}

async function takenPort(address) {
  const server = newServer();
  await once(server.listen(0, address), "listening");
  return server.address().port;
}

/** Refuses its first ports as Windows does those that it has reserved. */
function serverWithReserved(count) {
  const server = newServer();
  const refuse = () => {
    process.nextTick(() => server.emit("error", Object.assign(new Error("denied"), { code: "EACCES" })));
    return server;
  };
  const spy = vi.spyOn(server, "listen");
  for (let index = 0; index < count; index++) spy.mockImplementationOnce(refuse);
  return server;
}

test("the search passes over reserved ports, and one that was asked for is refused by name", async () => {
  const origin = await listen(serverWithReserved(200), { host, defaultPort: 21_000 });
  expect(Number(new URL(origin).port)).toBeGreaterThanOrEqual(21_200);
  await expect(listen(serverWithReserved(1), { host, port: 21_000, defaultPort: 0 })).rejects.toThrow(
    "Port 21000 is reserved",
  );
});

// Linux treats a neighbouring address as macOS treats all addresses: it lets us bind beside it.
test.runIf(process.platform === "linux")("on macOS, a port that is held on another address is in use", async () => {
  const port = await takenPort("127.0.0.2");
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
  onTestFinished(() => platform.mockRestore());
  await expect(listen(newServer(), { host, port, defaultPort: 0 })).rejects.toThrow(`Port ${port} is in use`);
  expect(await listen(newServer(), { host, defaultPort: port })).not.toContain(`:${port}`);
});

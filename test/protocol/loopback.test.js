import { expect, test } from "vitest";
import { isLoopback, isOwnMachine } from "../../src/protocol/loopback.ts";

test("loopback is told from its look-alikes, as a URL, a socket or a flag writes it", () => {
  const loopback = "localhost app.localhost 127.0.0.1 127.9.0.2 ::1 [::1] ::ffff:127.0.0.1 [::ffff:7f00:1]".split(" ");
  const wildcard = ["0.0.0.0", "::", "[::]"];
  const others = ["", "localhost.example", "notlocalhost", "127.0.0.1.example", "128.0.0.1", "::11", "[::ffff:a00:1]"];
  const all = [...loopback, ...wildcard, ...others];
  expect(all.filter(isLoopback)).toEqual(loopback);
  expect(all.filter(isOwnMachine)).toEqual([...loopback, ...wildcard]);
});

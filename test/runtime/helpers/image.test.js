import { expect, test } from "vitest";
import { imageDataUrl } from "../../../dist/server/index.js";
import { isPublicAddress } from "../../../src/runtime/helpers/public-address.ts";
import { buildAlone, callText, serverSource } from "../../support/apps.js";
import { connect } from "../../support/clients.js";
import { startBuilt } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { serve } from "../limits/support.js";
import { buildFetch, startWorkerd } from "../targets/platforms.js";

const BYTES = Buffer.from(Array.from({ length: 2048 }, (_, index) => index % 256));
const DATA_URL = `data:image/png;base64,${BYTES.toString("base64")}`;
const PNG = { "content-type": "Image/PNG; charset=binary" };
const allowPrivate = true;

let [forbiddenHits, openReplies] = [0, 0];
const forbidden = await serve((_req, res) => res.writeHead(200, PNG).end(String(forbiddenHits++)));
const ROUTES = {
  "/image": (res) => res.writeHead(200, PNG).end(BYTES),
  "/moved": (res) => res.writeHead(302, { location: "/image" }).end(),
  "/loop": (res) => res.writeHead(302, { location: "/loop" }).end(),
  "/elsewhere": (res) => res.writeHead(302, { location: forbidden }).end(),
  "/page": (res) => res.writeHead(200, { "content-type": "text/html" }).end("<p>"),
  "/svg": (res) => res.writeHead(200, { "content-type": "image/svg+xml" }).end("<svg/>"),
  "/missing": (res) => res.writeHead(404, PNG).end(BYTES),
  "/empty": (res) => res.writeHead(200, PNG).end(),
  "/declared": (res) => res.writeHead(200, { ...PNG, "content-length": 10_000_000 }).write(BYTES),
  "/unfinished": (res) => res.writeHead(200, PNG).write(BYTES),
  "/silent": () => {},
};
const origin = await serve((req, res) => {
  openReplies++;
  ROUTES[req.url.split("?")[0]](res.on("close", () => openReplies--));
});

test("gives the image's own bytes, after redirects", async () => {
  expect(await imageDataUrl(`${origin}/moved`, { allowPrivate, maxBytes: BYTES.length })).toBe(DATA_URL);
  expect(await imageDataUrl(`${origin}/svg`, { allowPrivate, types: ["image/svg+xml"] })).toMatch(/^data:image\/svg/);
});

test.each([
  ["/page", {}, "its type is not one of"],
  ["/svg", {}, "its type is not one of"],
  ["/missing", {}, "answered 404"],
  ["/empty", {}, "it is empty"],
  ["/loop", {}, "redirects more than 5 times"],
  ["/declared", {}, "over 500000 bytes"],
  ["/unfinished", { maxBytes: 2047 }, "over 2047 bytes"],
  ["/unfinished", { timeoutMs: 200 }, "more than 200 ms"],
  ["/silent", { timeoutMs: 200 }, "more than 200 ms"],
  ["/silent", { signal: AbortSignal.abort() }, "aborted"],
])("%s with %j is refused, and its connection freed", async (path, options, cause) => {
  const error = await imageDataUrl(`${origin}${path}?signature=private`, { allowPrivate, ...options }).catch(String);
  expect(error).toContain(cause);
  expect(error).not.toContain("signature");
  await expect.poll(() => openReplies).toBe(0);
});

test("a private address is never contacted, however it is spelt or reached", async () => {
  for (const host of ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])
    await expect(imageDataUrl(forbidden.replace("127.0.0.1", host))).rejects.toThrow(/address is private/);
  const onlyOurs = { allowPrivate: [new URL(origin).host] };
  expect(await imageDataUrl(`${origin}/image`, onlyOurs)).toBe(DATA_URL);
  await expect(imageDataUrl(`${origin}/elsewhere`, onlyOurs)).rejects.toThrow(/address is private/);
  for (const url of [import.meta.url, DATA_URL, forbidden.replace("//", "//user:secret@")])
    await expect(imageDataUrl(url, { allowPrivate })).rejects.toThrow(/only http and https/);
  await expect(imageDataUrl("photo.png")).rejects.toThrow(/not a URL/);
  expect(forbiddenHits).toBe(0);
});

test("addresses are told apart by range", () => {
  const closed = `0.0.0.0 10.1.2.3 100.64.0.1 127.8.8.8 169.254.1.1 172.31.0.1 192.168.1.1 198.18.0.1 224.0.0.1 255.255.255.255
    :: ::1 ::a00:1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1 fd00::1 fe80::1%eth0 fec0::1 ff02::1 name`;
  expect(closed.split(/\s+/).filter(isPublicAddress)).toEqual([]);
  const open = ["93.184.216.34", "172.32.0.1", "::ffff:93.184.216.34", "2606:2800:220:1::1"];
  expect(open.filter(isPublicAddress)).toEqual(open);
});

test("works in a built server, on Node and on workerd", async () => {
  const project = createProject({
    "src/server.ts": serverSource(
      `{ name: "image", inputSchema: z.object({ url: z.string() }),
         handler: async ({ url }) => text(await imageDataUrl(url, { allowPrivate: ["${new URL(origin).host}"] })) }`,
      "",
      'import { imageDataUrl } from "create-mcp-app/server";',
    ),
  });
  for (const { url } of [await startBuilt(await buildAlone(project)), await startWorkerd(await buildFetch(project))]) {
    const client = await connect(url);
    expect(await callText(client, "image", { url: `${origin}/moved` })).toBe(DATA_URL);
    expect(await callText(client, "image", { url: `${origin}/elsewhere` })).toContain("address is private");
  }
  expect(forbiddenHits).toBe(0);
});

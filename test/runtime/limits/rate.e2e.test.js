import fc from "fast-check";
import { expect, test } from "vitest";
import { LIVE_TOOL, pollUri } from "../../../src/protocol/live-protocol.ts";
import { clientAddress } from "../../../src/runtime/http/rate-limit/client-address.ts";
import { createRateLimiter } from "../../../src/runtime/http/rate-limit/limiter.ts";
import { buildAlone, serverSource } from "../../support/apps.js";
import { startBuilt, startDev } from "../../support/process.js";
import { createProject } from "../../support/project.js";
import { bearer, RESOURCE, startIssuer } from "../auth/issuer.js";
import { buildFetch, startWorkerd } from "../targets/platforms.js";
import { rpc, send, toolCall } from "./support.js";

const appWith = (settings) =>
  createProject({ "widgets/card.html": "<p>Card</p>", "src/server.ts": serverSource("", settings) });
const project = appWith("limits: { rate: { requests: 2, seconds: 3600, pool: { requests: 3, seconds: 3600 } } }");
const from = (forwarded) => ({ "x-forwarded-for": forwarded });

async function statuses(url, ...headerSets) {
  const all = [];
  for (const headers of headerSets) all.push((await send(url, rpc("ping"), headers)).status);
  return all;
}

test("without proxies, X-Forwarded-For gains nothing", async () => {
  const { url, origin } = await startBuilt(await buildAlone(project));
  expect(await statuses(url, from("192.0.2.1"), from("192.0.2.2"), from("160.79.104.1"))).toEqual([200, 200, 429]);
  const { headers, json } = await send(url, rpc("ping"));
  expect(Number(headers["retry-after"])).toBeGreaterThan(3000);
  expect(json().error.message).toMatch(/Too many requests/);
  expect((await send(`${origin}/healthz`)).status).toBe(200);
});

test("behind a proxy, each address has an allowance, and Anthropic's ranges share a larger one", async () => {
  const { url } = await startBuilt(await buildAlone(project), { PROXY_HOPS: "1" });
  const via = (...entries) => statuses(url, ...entries.map(from));
  expect(await via("192.0.2.1", "192.0.2.1:5000", "160.79.104.1, ::ffff:192.0.2.1", "192.0.2.2")).toEqual([
    200, 200, 429, 200,
  ]);
  expect(await via("2001:db8::1", "[2001:db8::2]:80", "2001:db8::3", "2001:db8:0:1::1")).toEqual([200, 200, 429, 200]);
  expect(await via("160.79.104.1", "160.79.104.1", "160.79.111.255", "2607:6bc0::1", "160.79.112.0")).toEqual([
    200, 200, 200, 429, 200,
  ]);
  const batch = [1, 2, 3].map((id) => ({ ...rpc("ping"), id }));
  expect((await send(url, batch, from("192.0.2.3"))).status).toBe(429);
});

test("with auth, each user has an allowance, and bad tokens use up their address's", async () => {
  const settings = `limits: { rate: { requests: 2, seconds: 3600 } },
    auth: { type: "custom", verify: (token) => (token === "bad" ? undefined : { subject: token }) }`;
  const { url } = await startBuilt(await buildAlone(appWith(settings)));
  expect(await statuses(url, {}, {}, {})).toEqual([401, 401, 401]);
  const tokens = ["ada", "ada", "ada", "bob", "bad", "bad", "bad"];
  expect(await statuses(url, ...tokens.map(bearer))).toEqual([200, 200, 429, 200, 401, 401, 429]);
});

test("with OAuth, no failure at an address shuts out its users", async () => {
  const issuer = await startIssuer();
  const settings = `limits: { rate: { requests: 2, seconds: 3600 } },
    auth: { type: "oauth", issuer: "${issuer.url}", resource: "${RESOURCE}" }`;
  const { url } = await startBuilt(await buildAlone(appWith(settings)));
  const [expired, good] = [bearer(await issuer.sign({ exp: 1 })), bearer(await issuer.sign())];
  expect(await statuses(url, {}, {}, {}, expired, expired, expired)).toEqual([401, 401, 401, 401, 401, 401]);
  expect(await statuses(url, good, good, good)).toEqual([200, 200, 429]);
});

test("one setting turns limits on, also on workerd", async () => {
  const { url } = await startWorkerd(await buildFetch(appWith("limits: { rate: true }")));
  const burst = await Promise.all(
    Array.from({ length: 70 }, () => send(url, rpc("ping"), { "cf-connecting-ip": "192.0.2.1" })),
  );
  expect(new Set(burst.map(({ status }) => status))).toEqual(new Set([200, 429]));
  expect(await statuses(url, { "cf-connecting-ip": "192.0.2.2" })).toEqual([200]);
});

test("dev applies the limit, but not to live reload", async () => {
  const { url } = await startDev(project.root);
  const uri = pollUri("ui://widgets/card.html", {});
  const polls = async () => {
    for (const poll of [rpc("resources/read", { uri }), toolCall(LIVE_TOOL, { uri })])
      expect((await send(url, poll)).text).toContain("Card");
  };
  await polls();
  expect(await statuses(url, {}, {}, {})).toEqual([200, 200, 429]);
  await polls();
});

test("an allowance comes back when its window ends", async () => {
  const account = createRateLimiter({ requests: 1, seconds: 0.2 }, 0).ofUser("ada");
  await expect(account.consume(2)).rejects.toMatchObject({ status: 429, headers: { "retry-after": "1" } });
  await expect.poll(() => account.consume(1).then(() => "allowed")).toBe("allowed");
});

test("only the latest 10,000 callers are remembered", async () => {
  const limiter = createRateLimiter({ requests: 1, seconds: 3600 }, 0);
  for (let user = 0; user <= 10_000; user++) await limiter.ofUser(String(user)).consume(1);
  await expect(limiter.ofUser("1").check()).rejects.toMatchObject({ status: 429 });
  await expect(limiter.ofUser("0").check()).resolves.toBeUndefined();
});

test("whatever a client writes in the header, its address is the one that our first proxy saw", () => {
  const property = fc.property(
    fc.string(),
    fc.ipV4(),
    fc.array(fc.ipV4(), { maxLength: 3 }),
    (forged, client, proxies) => {
      const header = [forged, client, ...proxies].join(", ");
      expect(String(clientAddress(header, "127.0.0.1", proxies.length + 1))).toBe(client);
      expect(String(clientAddress(client, "127.0.0.1", 2))).toBe("127.0.0.1");
    },
  );
  fc.assert(property, { seed: 7 });
});

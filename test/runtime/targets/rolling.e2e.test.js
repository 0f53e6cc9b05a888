import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { buildAlone, callText, serverSource, widgetSource } from "../../support/apps.js";
import { CLIENT_KINDS, connect } from "../../support/clients.js";
import { start, startBuilt } from "../../support/process.js";
import { createProject, scratchFolder } from "../../support/project.js";
import { send } from "../limits/support.js";

const nginx = [...process.env.PATH.split(delimiter), "/usr/sbin"]
  .map((folder) => join(folder, "nginx"))
  .find(existsSync);

const buildOf = (version) =>
  buildAlone(
    createProject({
      "widgets/card.html": widgetSource(`<p>Card ${version}</p>`),
      "src/server.ts": serverSource(
        `{ name: "work", widget: "card", async handler() {
             await new Promise((resolve) => setTimeout(resolve, 30));
             return text("${version} " + process.env.COPY);
         } },
         { name: "held", async handler() {
             const released = new Promise((resolve) => process.once("SIGHUP", resolve));
             console.log("holding");
             return text(await released);
         } },
         { name: "crash", handler: () => text(setTimeout(() => { throw new Error("Uncaught"); })) }`,
      ),
    }),
  );
let builds;
beforeAll(async () => {
  builds = { old: await buildOf("old"), new: await buildOf("new") };
});

test("SIGTERM closes the port and the streams, and finishes the calls in flight", async () => {
  const server = await startBuilt(builds.old);
  const client = await connect(server.url);
  await client.listen({ toolsListChanged: true });
  const held = callText(client, "held");
  await server.waitFor(/holding/);
  server.child.kill("SIGTERM");
  await expect
    .poll(() =>
      send(`${server.origin}/healthz`).then(
        ({ status }) => status,
        ({ code }) => code,
      ),
    )
    .toBe("ECONNREFUSED");
  server.child.kill("SIGHUP");
  expect(await held).toBe("SIGHUP");
  expect(await server.exited).toBe(0);
});

test("an uncaught exception is logged, and the server finishes its calls before it exits", async () => {
  const server = await startBuilt(builds.old);
  const client = await connect(server.url);
  const held = callText(client, "held");
  await server.waitFor(/holding/);
  await callText(client, "crash");
  await server.waitFor(/Uncaught[\s\S]*stopping/);
  server.child.kill("SIGHUP");
  expect(await held).toBe("SIGHUP");
  expect(await server.exited).toBe(1);
});

const upstream = (name, copies) =>
  `upstream ${name} { ${copies.map(({ origin }) => `server ${new URL(origin).host} max_fails=0;`).join(" ")} keepalive 32; }`;

/** Sends requests to `blue`, and to `green` once the file `useGreen` exists. */
async function startNginx(blue, green = blue) {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const prefix = scratchFolder();
  const useGreen = join(prefix, "use-green");
  writeFileSync(
    join(prefix, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {}
     http {
       access_log off;
       ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`).join(" ")}
       ${upstream("blue", blue)}
       ${upstream("green", green)}
       server {
         listen 127.0.0.1:${port};
         location / {
           set $copies blue;
           if (-f ${useGreen}) { set $copies green; }
           proxy_pass http://$copies;
           proxy_http_version 1.1;
           proxy_set_header Connection "";
           proxy_set_header Host $host;
           proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
         }
       }
     }`,
  );
  expect(nginx, "nginx is not installed. Run scripts/install-outside.sh.").toBeDefined();
  start(nginx, ["-p", prefix, "-c", "nginx.conf", "-e", "stderr"]);
  await expect.poll(async () => (await send(`http://127.0.0.1:${port}/healthz`)).status).toBe(200);
  return { url: `http://127.0.0.1:${port}/mcp`, useGreen };
}

test("two copies behind nginx are replaced in turn, and no call fails", async () => {
  const copies = await Promise.all(["0", "1"].map((COPY) => startBuilt(builds.old, { COPY })));
  const { url } = await startNginx(copies);
  const clients = await Promise.all([...CLIENT_KINDS, ...CLIENT_KINDS].map((kind) => connect(url, { kind })));
  const uri = (await clients[0].listTools()).tools[0]._meta.ui.resourceUri;
  const [answers, failures] = [[], []];
  let isDone = false;
  const load = clients.map(async (client) => {
    for (let round = 0; !isDone && round < 2000; round++) {
      await callText(client, "work").then(
        (answer) => answers.push(answer),
        (error) => failures.push(error),
      );
      if (round % 10 === 0) await client.readResource({ uri }).catch((error) => failures.push(error));
    }
  });
  const servedBy = (copy) => expect.poll(() => answers.filter((answer) => answer === copy).length).toBeGreaterThan(20);

  for (const [index, copy] of copies.entries()) {
    await servedBy(`old ${index}`);
    expect(await copy.stop()).toBe(0);
    await startBuilt(builds.new, { COPY: String(index), PORT: new URL(copy.origin).port });
    await servedBy(`new ${index}`);
  }
  isDone = true;
  await Promise.all(load);
  expect(failures).toEqual([]);
  expect(new Set(answers)).toEqual(new Set(["old 0", "old 1", "new 0", "new 1"]));
  expect((await clients[0].readResource({ uri })).contents[0].text).toContain("Card new");
});

test("when all requests move to the new copies at once, the new URI never gets the old widget", async () => {
  const pairOf = (file) => Promise.all([startBuilt(file), startBuilt(file)]);
  const [blue, green] = await Promise.all([pairOf(builds.old), pairOf(builds.new)]);
  const { url, useGreen } = await startNginx(blue, green);
  const clients = await Promise.all(CLIENT_KINDS.map((kind) => connect(url, { kind })));
  const uriFrom = async (client) => (await client.listTools()).tools[0]._meta.ui.resourceUri;
  const oldUri = await uriFrom(clients[0]);
  const reads = { old: [], new: [] };
  let isDone = false;
  const load = Promise.all(
    clients.map(async (client) => {
      while (!isDone) {
        const uri = await uriFrom(client);
        const { contents } = await client.readResource({ uri });
        reads[uri === oldUri ? "old" : "new"].push(/Card (old|new)/.exec(contents[0].text)[1]);
        await callText(client, "work");
      }
    }),
  );

  await expect.poll(() => reads.old.length).toBeGreaterThan(10);
  writeFileSync(useGreen, "");
  expect(await Promise.all(blue.map((copy) => copy.stop()))).toEqual([0, 0]);
  await expect.poll(() => reads.new.length).toBeGreaterThan(10);
  isDone = true;
  await load;
  expect(new Set(reads.new)).toEqual(new Set(["new"]));
  expect((await clients[0].readResource({ uri: oldUri })).contents[0].text).toContain("Card new");
});

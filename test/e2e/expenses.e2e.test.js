// The life of examples/expenses: installed, edited live, built, and run from a copy of dist/ alone. Its tests run in order.
import { cpSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { sendCharge } from "../../examples/expenses/card-provider.js";
import { ownPackage } from "../../src/scaffold/packages/own-package.ts";
import { read, succeed } from "../scaffold/support.js";
import { callText } from "../support/apps.js";
import { connect } from "../support/clients.js";
import { freePort } from "../support/free-port.js";
import { start, startBuilt } from "../support/process.js";
import { repoRoot, scratchFolder } from "../support/project.js";
import { openWorkbench, shows } from "../workbench/support.js";

const SLOW = { timeout: 600_000 };
/** test/dev/upstream has the long soak. */
const SAVES = 15;
const SECRET = "a secret";
const RECEIPT = { name: "reçu.pdf", mimeType: "application/pdf", buffer: Buffer.alloc(6_000_000, 7) };
const root = join(scratchFolder(), "expenses café");
const npm = (...args) => succeed("npm", args, { cwd: root });
const edit = (file, from, to) => writeFileSync(join(root, file), read(root, file).replace(from, to));
const charge = async (url, id) => (await sendCharge(url, { id, merchant: `Shop ${id}`, cents: 100 }, SECRET)).status;
let recorded = 0;

async function startOwnDev(port) {
  const bin = join(root, "node_modules/create-mcp-app/bin/mcp-app.js");
  const dev = start(process.execPath, [bin, "dev", "--no-open", "--port", String(port)], { cwd: root });
  onTestFinished(() => dev.stop());
  const [url, origin] = await dev.waitFor(/(http:\/\/[\d.]+:\d+)\/mcp/);
  return Object.assign(dev, { url, origin });
}

async function expectIntact(url, cents) {
  const client = await connect(url);
  const all = [];
  for (let from; from !== null; ) {
    const page = (await client.callTool({ name: "list_expenses", arguments: { from } })).structuredContent;
    all.push(...page.expenses);
    from = page.next;
  }
  expect(all).toHaveLength(recorded);
  expect(all.at(-1)).toMatchObject({ merchant: "Shop first", cents, receiptBytes: RECEIPT.buffer.length });
}

beforeAll(async () => {
  const isSource = (path) => !/[\\/](node_modules|dist|data|\.env|package-lock\.json)$/.test(path);
  cpSync(join(repoRoot, "examples/expenses"), root, { recursive: true, filter: isSource });
  const [[tarball, content]] = ownPackage().files;
  mkdirSync(join(root, "vendor"));
  writeFileSync(join(root, tarball), content);
  edit("package.json", "file:../..", `file:${tarball}`);
  await npm("install", "--no-audit", "--prefer-offline");
}, SLOW.timeout);

test("its types check, its tests pass, and check finds nothing", SLOW, async () => {
  await npm("run", "typecheck");
  expect(await npm("test")).toMatch(/pass 3\n.*fail 0/);
  const env = { PUBLIC_URL: "https://expenses.example.com" };
  const report = await succeed("npm", ["run", "--silent", "check", "--", "--json"], { cwd: root, env });
  expect(JSON.parse(report)).toMatchObject({ ok: true, findings: [] });
});

test(`in dev it takes a receipt, reloads its widget, and loses no charge through ${SAVES} saves`, SLOW, async () => {
  const port = await freePort();
  writeFileSync(join(root, ".env"), `WEBHOOK_SECRET=${SECRET}\nPUBLIC_URL=http://127.0.0.1:${port}\n`);
  const dev = await startOwnDev(port);
  expect(await charge(dev.url, "first")).toBe(204);
  recorded++;

  const { page, widget } = await openWorkbench(dev.origin);
  const view = widget().frameLocator("iframe[data-mcp-app-widget]");
  await shows(view, "Shop first");
  await view.getByLabel("Add receipt for Shop first").setInputFiles(RECEIPT);
  await shows(view, "Has a receipt");
  edit("widgets/expenses/expenses.tsx", "Card expenses", "Team expenses");
  await shows(view, "Team expenses");
  await shows(view, "Has a receipt");
  await page.goto("about:blank");

  const client = await connect(dev.url);
  for (let save = 1; save <= SAVES; save++) {
    edit("src/tools/expenses.ts", /Expenses on record|Save \d+/, `Save ${save}`);
    // One charge meets the change of versions, and the other the new version.
    const during = charge(dev.url, `during ${save}`);
    await expect.poll(() => callText(client, "show_expenses")).toContain(`Save ${save}:`);
    expect([await during, await charge(dev.url, `after ${save}`)]).toEqual([204, 204]);
    recorded += 2;
  }
  await expectIntact(dev.url, 100);
  expect(await dev.stop("SIGINT"), dev.output).toBe(0);
  expect(dev.output).not.toMatch(/error|failed/i);
});

test("a copy of dist alone migrates that data, and keeps it through a restart", SLOW, async () => {
  const env = { DATA_FOLDER: join(scratchFolder(), "data"), WEBHOOK_SECRET: SECRET };
  cpSync(join(root, "data"), env.DATA_FOLDER, { recursive: true });
  writeFileSync(join(root, "migrations/003-correction.sql"), "update expenses set cents = 250;");
  await npm("run", "build");

  const deployed = join(scratchFolder(), "deployed");
  cpSync(join(root, "dist"), deployed, { recursive: true });
  renameSync(root, `${root} gone`);
  await succeed("npm", ["install", "--no-audit", "--prefer-offline"], { cwd: deployed });

  const first = await startBuilt(join(deployed, "server.mjs"), env);
  await expectIntact(first.url, 250);
  expect(await charge(first.url, "in production")).toBe(204);
  recorded++;
  expect(await first.stop(), first.output).toBe(0);
  await expectIntact((await startBuilt(join(deployed, "server.mjs"), env)).url, 250);
});

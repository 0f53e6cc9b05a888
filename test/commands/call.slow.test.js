import { execFileSync } from "node:child_process";
import { beforeAll, expect, test } from "vitest";
import { serveFixture, text } from "../host/fixture.js";
import { serverSource } from "../support/apps.js";
import { mcpApp, mcpAppBin, start, startDev } from "../support/process.js";
import { createProject, scratchFolder } from "../support/project.js";

const TOOLS = `
defineTool({ name: "echo", description: "Says it back.\\nMore.", annotations: { readOnlyHint: true },
  inputSchema: z.object({ word: z.string(), times: z.number().optional() }),
  handler: ({ word }) => (console.log("a log line"), text(word)) }),
defineTool({ name: "host", visibility: ["app"], handler: (_, ctx) => text([ctx.supportsApps, Boolean(ctx.mcpReq.envelope)]) }),
defineTool({ name: "fail", handler: () => { throw new Error("Out of paper"); } }),
defineTool({ name: "large", handler: () => text("x".repeat(1e6)) }),
defineTool({ name: "work", inputSchema: z.object({ endless: z.boolean().optional() }), async handler({ endless }, { mcpReq }) {
  await mcpReq.notify({ method: "notifications/progress", params: { progressToken: mcpReq._meta.progressToken, progress: 1, total: 2, message: "Half" } });
  if (endless) await new Promise((resolve) => mcpReq.signal.addEventListener("abort", resolve)).then(() => console.log("work stopped"));
  return text("Done");
} }),
defineTool({ name: "ask", handler(_, { mcpReq }) {
  if (mcpReq.inputResponses) return text(acceptedContent(mcpReq.inputResponses, "who")?.name ?? "nobody");
  const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
  return inputRequired({ inputRequests: { who: inputRequired.elicit({ message: "Who?", requestedSchema }) } });
} })`;
const IMPORTS = 'import { acceptedContent, inputRequired } from "@modelcontextprotocol/server";';
const SOURCE = serverSource(TOOLS, "", IMPORTS);

let project, dev;
beforeAll(async () => {
  project = createProject({
    "src/server.ts": SOURCE,
    "é args.json": '\uFEFF{\r\n"word": "Zoë"\r\n}',
  });
  dev = await startDev(project.root);
});

const call = (...args) => mcpApp(["call", ...args, "--url", dev.url], { cwd: project.root });
const textOf = ({ stdout }) => JSON.parse(stdout).content[0].text;

test("with no server running, stdout holds the result alone", async () => {
  const alone = createProject({ "src/server.ts": SOURCE });
  const outcome = await mcpApp(["call", "echo", '{"word":"Hi"}'], { cwd: alone.root });
  expect([outcome.code, textOf(outcome), outcome.stderr]).toEqual([0, "Hi", "a log line\n"]);
});

test("with no tool it lists them, without dev's own", async () => {
  const { stdout } = await call();
  expect(stdout).toContain("echo(word, times?)  read-only\n  Says it back.\nhost()  app-only\n");
  const names = JSON.parse((await call("--json")).stdout).map(({ name }) => name);
  expect(names).toEqual(["echo", "host", "fail", "large", "work", "ask"]);
});

test("arguments come from a file or from stdin, and a large result arrives whole", async () => {
  expect(textOf(await call("echo", "@é args.json"))).toBe("Zoë");
  const stdout = execFileSync(process.execPath, [mcpAppBin, "call", "echo", "-", "--url", dev.url], {
    input: '{"word":"piped"}',
  });
  expect(textOf({ stdout })).toBe("piped");
  expect(textOf(await call("large"))).toHaveLength(1e6);
});

test("a tool's error is printed, and exits with 1", async () => {
  const { code, stdout, stderr } = await call("fail");
  expect([code, JSON.parse(stdout).isError]).toEqual([1, true]);
  expect(stderr).toMatch(/^fail answered with an error/);
});

test("progress goes to stderr", async () => {
  const outcome = await call("work");
  expect([textOf(outcome), outcome.stderr]).toEqual(["Done", "progress 1/2 Half\n"]);
});

test("Ctrl-C and --timeout cancel the call on the server", async () => {
  const running = start(process.execPath, [mcpAppBin, "call", "work", '{"endless":true}', "--url", dev.url]);
  await running.waitFor(/progress 1/);
  expect(await running.stop("SIGINT")).toBe(130);
  await dev.waitFor(/work stopped/);
  const { code, stderr } = await call("work", '{"endless":true}', "--timeout", "0.5");
  expect([code, stderr]).toEqual([1, expect.stringMatching(/no answer in 0.5 s/)]);
});

test("it poses as a host without apps, and pins a protocol version", async () => {
  expect(textOf(await call("host"))).toBe("true,true");
  expect(textOf(await call("host", "--no-apps"))).toBe("false,true");
  expect(textOf(await call("host", "--protocol-version", "2025-06-18"))).toMatch(/,false$/);
  expect(await call("host", "--protocol-version", "2099-01-01")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("2099-01-01"),
  });
});

test("a question is declined, or answered with --answer", async () => {
  const declined = await call("ask");
  expect([textOf(declined), declined.stderr]).toEqual(["nobody", expect.stringMatching(/asks: Who\? Declined/)]);
  expect(textOf(await call("ask", "--answer", '{"name":"Zoë"}'))).toBe("Zoë");
});

test.each([
  [["ecoh2"], /no tool "ecoh2"\. Use one of: echo/],
  [["echo", "{word: 1}"], /Cannot read the arguments as JSON/],
  [["echo", "[1]"], /Cannot use \[1\] as the arguments/],
  [["echo", "@none.json"], /no file none.json/],
  [["echo", "--protocol-version", "new"], /Give a date/],
])("%j is refused in words", async (args, message) => {
  const { code, stdout, stderr } = await call(...args);
  expect([code, stdout, stderr]).toEqual([1, "", expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("it presents a token", async () => {
  const server = await serveFixture({ secret: { run: () => text("Let in") } }, { token: "t0ken" });
  const args = ["call", "secret", "--url", server.url];
  const [refused, admitted] = await Promise.all(
    [args, [...args, "--header", "Authorization: Bearer t0ken"]].map((all) => mcpApp(all, { cwd: scratchFolder() })),
  );
  server.close();
  expect([refused.code, textOf(admitted)]).toEqual([2, "Let in"]);
});

test("an argument that the tool doesn't have is pointed out", async () => {
  const outcome = await call("echo", '{"word":"Hi","time":2}');
  expect([outcome.code, textOf(outcome)]).toEqual([0, "Hi"]);
  expect(outcome.stderr).toContain('echo has no argument "time". Did you mean "times"?');
});

test("an empty token is refused before anything is sent", async () => {
  const { code, stderr } = await call("echo", "--header", "Authorization: Bearer ");
  expect([code, stderr]).toEqual([1, expect.stringContaining("The token is empty")]);
});

import splitWords from "string-argv";
import { z } from "zod";
import { isRecord, unknownKeys } from "../diagnostics/shape.ts";
import { isCspSource } from "../protocol/csp.ts";
import { UserError } from "../support/user-error.ts";
import type { Config } from "./define-config.ts";

const SHELL_WORD = /^(&&?|\|\|?|;|\d?>>?|<)$/;

/** An object whose keys are all optional, and that has no others. */
function settings<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape).partial();
}

function needsShell(command: string): boolean {
  const words = splitWords(command);
  return /^\w+=/.test(command) || words.some((word) => SHELL_WORD.test(word));
}

const server = settings({
  url: z.url({ protocol: /^https?$/ }),
  command: z.union([z.string().regex(/\S/), z.tuple([z.string().min(1)], z.string())]),
  watch: z.array(z.string().min(1)),
});

const testUser = settings({
  roles: z.array(z.string()),
  scopes: z.array(z.string()),
  claims: z.record(z.string(), z.json()),
});

const config = settings({
  entry: z.string(),
  widgets: z.string(),
  plugins: z.array(z.looseObject({ setup: z.function() })),
  external: z.array(z.string()),
  bundle: z.array(z.string()),
  statelessPackages: z.array(z.string()),
  include: z.array(z.string().min(1)),
  publicUrl: z.url({ protocol: /^https?$/ }).refine((url) => isCspSource(url) && !url.includes("*")),
  rules: z.record(z.string(), z.union([z.literal("off"), z.strictObject({ off: z.array(z.string().min(1)) })])),
  server,
  uris: z.record(z.string().startsWith("ui://"), z.string().min(1)),
  testUsers: z.record(z.string().min(1), testUser),
} satisfies Record<keyof Config, z.ZodType>);

const EXAMPLES: Record<keyof Config | `server.${keyof typeof server.shape}`, string> = {
  entry: '"src/server.ts"',
  widgets: '"widgets"',
  plugins: "[somePlugin()]",
  external: '["better-sqlite3"]',
  bundle: '["pino"]',
  statelessPackages: '["date-fns"]',
  include: '["templates/**"]',
  publicUrl: '"https://notes.example.com"',
  rules: '{ "rule-id": "off" } or { "rule-id": { off: ["widget-name"] } }',
  server: '{ command: "python server.py" } or { url: "http://localhost:8000/mcp" }',
  "server.url": '"http://localhost:8000/mcp"',
  "server.command": '"python server.py" or ["python", "server.py"]',
  "server.watch": '["**/*.py"]',
  uris: '{ "ui://my-server/picker": "picker" }',
  testUsers: '{ ada: { roles: ["admin"], scopes: ["orders:read"], claims: { team: "sales" } } }',
};

function describeIssue(issue: z.core.$ZodIssue, value: Record<string, unknown>, file: string): string {
  const isInServer = issue.path[0] === "server";
  if (issue.code === "unrecognized_keys" && issue.path[0] !== "testUsers") {
    const [mistake] = isInServer
      ? unknownKeys(value.server as object, Object.keys(server.shape), `"server" in ${file}`)
      : unknownKeys(value, Object.keys(config.shape), file);
    return `${mistake?.cause} ${mistake?.fix}`;
  }
  const keys = issue.path.slice(0, isInServer ? 2 : 1);
  const setting = keys.join(".") as keyof typeof EXAMPLES;
  return `"${setting}" in ${file} has the wrong shape. Write it as ${String(keys.at(-1))}: ${EXAMPLES[setting]}.`;
}

/** What is wrong with a `server` of the right shape. */
function serverMistake({ server, entry }: Config, file: string): string | undefined {
  if (!server) return undefined;
  if (entry !== undefined) {
    return `${file} has both "entry" and "server". Keep "entry" for an app that mcp-app runs and builds, or "server" for one that runs by itself.`;
  }
  if (server.url === undefined && server.command === undefined) {
    return `"server" in ${file} needs a command, a url or both. Write it as server: ${EXAMPLES.server}.`;
  }
  if (typeof server.command === "string" && needsShell(server.command)) {
    return `"server.command" in ${file} needs a shell, but runs without one. Put variables in .env, and several steps in a script.`;
  }
  return undefined;
}

export function checkConfig(value: unknown, file: string): Config {
  if (!isRecord(value)) {
    throw new UserError(`${file} must default-export an object: export default defineConfig({ … }).`);
  }
  const [issue] = config.safeParse(value).error?.issues ?? [];
  const mistake = issue ? describeIssue(issue, value, file) : serverMistake(value, file);
  if (mistake) throw new UserError(mistake);
  // Not zod's copy of it: a plugin must stay the object that its author made.
  return value;
}

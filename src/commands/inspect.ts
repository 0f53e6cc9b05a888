import express from "express";
import open from "open";
import colors from "picocolors";
import { chooseModel } from "../host/model/choose.ts";
import { Connection, type Target } from "../mcp-client/connection.ts";
import { targetLabel } from "../mcp-client/open-client.ts";
import { Account } from "../mcp-client/sign-in/account.ts";
import { hasTerminal } from "../mcp-client/sign-in/terminal.ts";
import { serveLocally } from "../support/http/serve.ts";
import { UserError } from "../support/user-error.ts";
import { Access } from "../workbench/server/access.ts";
import { createWorkbench } from "../workbench/server/index.ts";

export interface InspectOptions {
  command?: string[];
  header?: Record<string, string>;
  port?: number;
  host: string;
  allowHost?: string[];
  open: boolean;
  model?: string;
}

const DEFAULT_PORT = 6180;
const USAGE = "mcp-app inspect http://localhost:8000/mcp, or mcp-app inspect -- python server.py";

function parseTarget(url: string | undefined, { command = [], header: headers }: InspectOptions): Target {
  const [first, ...args] = url === undefined ? command : [url, ...command];
  if (first === undefined) throw new UserError(`Name the server to inspect: ${USAGE}`);
  const isUrl = /^https?:\/\//i.test(first);
  if (url === undefined && !isUrl) {
    if (headers) throw new UserError("--header applies only to a URL. Give a command its token in the environment.");
    return { command: first, args };
  }
  if (!isUrl || !URL.canParse(first)) throw new UserError(`"${first}" is not an http or https URL. Write ${USAGE}`);
  if (args.length > 0) throw new UserError(`Give one URL, or a command after --, but not both: ${USAGE}`);
  const { username, password } = new URL(first);
  if (username || password) {
    throw new UserError('The URL holds credentials. Send them with --header "Authorization: …" instead.');
  }
  return { url: first, headers };
}

/** Serves the workbench for any MCP server, until interrupted. */
export async function inspect(url: string | undefined, options: InspectOptions): Promise<void> {
  const { host, port, allowHost: allowHosts, model } = options;
  const target = parseTarget(url, options);
  const account = "url" in target ? new Account({ url: () => target.url, headers: target.headers }) : undefined;
  const onStderr = (text: string): unknown => process.stderr.write(text);
  const sampling = chooseModel(model).model !== undefined;
  const connection = new Connection({ ...target, ...(account && { fetch: account.fetch }) }, { onStderr, sampling });
  const client = await connection.client().catch(async (error) => {
    // The page is where the user signs in, if there is a user.
    if (!hasTerminal() || !(await account?.state())?.oauth?.isRefused) throw error;
  });
  const name = client?.getServerVersion()?.name ?? targetLabel(target);
  const workbench = await createWorkbench({
    target: connection,
    account,
    projectRoot: process.cwd(),
    host,
    allowHosts,
    model,
  });
  const access = new Access("inspect");
  const router = express
    .Router()
    .use(async (req, res, next) => (await access.admit(req, res)) && next(), workbench.router);
  const site = await serveLocally(router, { host, port, allowHosts, defaultPort: DEFAULT_PORT }).catch(
    async (error) => {
      await workbench.close();
      throw error;
    },
  );
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => void Promise.all([workbench.close(), site.close()]).then(() => process.exit(0)));
  }
  const link = access.link(site.origin);
  console.log(`Inspecting ${colors.bold(name.replace(/\p{Cc}/gu, ""))}\nWorkbench  ${colors.cyan(link)}`);
  // The address is printed, so a machine with no browser loses nothing.
  if (options.open && process.stdout.isTTY) await open(link).catch(() => {});
}

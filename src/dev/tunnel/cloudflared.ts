import { devNull } from "node:os";
import { createInterface } from "node:readline";
import { deadline } from "../../protocol/deadline.ts";
import { spawnTethered } from "../../support/child-process.ts";
import { UserError } from "../../support/user-error.ts";

const DEADLINE_MS = deadline("tunnel", 45_000);
const KEPT_LINES = 8;
/** Its errors name api.trycloudflare.com, which is not the tunnel. */
const PUBLIC_ORIGIN = /https:\/\/(?!api\.)[a-z\d-]+\.trycloudflare\.com\b/;
/** It prints the address before it has connected, and until this line that address is dead. */
const CONNECTED = "Registered tunnel connection";

const INSTALL_ADVICE = `--tunnel runs cloudflared, which is not on your PATH. It is free and needs no account. Install it:
  macOS    brew install cloudflared
  Windows  winget install Cloudflare.cloudflared
  Linux    https://github.com/cloudflare/cloudflared/releases
Or run another tunnel yourself, and give its name to --allow-host.`;

/** Runs the user's cloudflared until we exit, and returns its public origin. `onLost` is called if it ends before then. */
export function runCloudflared(localOrigin: string, onLost: (cause: string) => void): Promise<string> {
  // Its own default is QUIC, and where UDP is blocked it may never fall back.
  const protocol = process.env.TUNNEL_TRANSPORT_PROTOCOL ?? "http2";
  // An empty config: the user's own is for their named tunnels, and would stop a quick one or take over its routes.
  const args = ["tunnel", "--config", devNull, "--no-autoupdate", "--protocol", protocol, "--url", localOrigin];
  const child = spawnTethered("cloudflared", args, { stdio: ["ignore", "pipe", "pipe"] });
  let lines: string[] = [];
  let origin: string | undefined;
  let isConnected = false;
  let isExiting = false;
  // On Windows, Ctrl-C reaches it too, which is not an error.
  process.once("SIGINT", () => (isExiting = true));

  return new Promise((resolve, reject) => {
    const fail = (what: string): void => {
      const cause = [`cloudflared ${what}.`, ...lines].join("\n  ");
      if (isExiting) return;
      if (isConnected) onLost(cause);
      else reject(new UserError(cause));
    };
    const late = `did not connect in ${DEADLINE_MS / 1000} s. Check that your network lets it reach Cloudflare on port 7844`;
    const timer = setTimeout(fail, DEADLINE_MS, late);
    for (const input of [child.stdout, child.stderr].filter((stream) => stream !== null)) {
      createInterface({ input }).on("line", (line) => {
        lines = [...lines, line].slice(-KEPT_LINES);
        origin ??= PUBLIC_ORIGIN.exec(line)?.[0];
        if (!origin || !line.includes(CONNECTED)) return;
        isConnected = true;
        clearTimeout(timer);
        resolve(origin);
      });
    }
    child.on("error", ({ code, message }: NodeJS.ErrnoException) =>
      code === "ENOENT" ? reject(new UserError(INSTALL_ADVICE)) : fail(`could not be started (${message})`),
    );
    child.on("close", (code, signal) => fail(`ended with ${signal ?? `code ${code}`}`));
  });
}

// Stands in for cloudflared: a proxy on loopback that sends the public Host, and holds each reply until it ends.
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";

const HOST = "sample-words.trycloudflare.com";
const target = new URL(process.argv[process.argv.indexOf("--url") + 1]);

// Without --config, cloudflared reads the one in the user's home.
if (!process.argv.includes("--config") || readFileSync(process.argv[process.argv.indexOf("--config") + 1]).length > 0) {
  console.error("ERR quick tunnels don't work with a config file");
  process.exit(1);
}

if (process.env.STAND_IN_FAILS) {
  console.error('ERR failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel": no such host');
  process.exit(1);
}

const server = createServer((req, res) => {
  const options = {
    path: req.url,
    method: req.method,
    headers: { ...req.headers, host: req.headers["x-host"] ?? HOST },
  };
  const relay = async (reply) => {
    const chunks = await reply.toArray();
    res.writeHead(reply.statusCode, reply.headers).end(Buffer.concat(chunks));
  };
  req.pipe(
    request(target, options, (reply) => relay(reply).catch(() => res.destroy())).on("error", () => res.destroy()),
  );
});
server.listen(0, "127.0.0.1", () => {
  writeFileSync(process.env.STAND_IN_STATE, JSON.stringify({ pid: process.pid, port: server.address().port }));
  console.error(
    "INF Terms: https://www.cloudflare.com/website-terms/\nINF Requesting new quick Tunnel on trycloudflare.com...",
  );
  console.error(`INF |  https://${HOST}  |`);
  // As on a network that blocks UDP, or with STAND_IN_OFFLINE both protocols.
  const protocol = process.argv.includes("--protocol") ? process.argv[process.argv.indexOf("--protocol") + 1] : "quic";
  if (protocol === "http2" && !process.env.STAND_IN_OFFLINE)
    console.error("INF Registered tunnel connection connIndex=0 protocol=http2");
  else console.error(`ERR Failed to dial a ${protocol} connection error="timeout: no recent network activity"`);
});

// Makes a demo app in .demo/, the first time, and runs `mcp-app dev` on it. Arguments go to dev.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const repo = fileURLToPath(new URL("..", import.meta.url));
const demo = join(repo, ".demo");
const EXTRAS = {
  sales: "chart",
  products: "carousel",
  booking: "form",
  refund: "confirm",
  job: "progress",
  team: "react",
};

function run(bin, args, cwd) {
  execFileSync(process.execPath, [join(repo, "bin", bin), ...args], { cwd, stdio: ["ignore", "ignore", "inherit"] });
}

/** The demo runs on this checkout, and finds every other package in the checkout's node_modules. */
function linkCheckout(root) {
  const link = join(root, "node_modules/create-mcp-app");
  if (existsSync(link)) return;
  mkdirSync(join(link, ".."), { recursive: true });
  rmSync(link, { force: true });
  symlinkSync(repo, link, "junction");
}

/** Made aside and then moved, so that an interruption leaves no half of a demo. */
function makeDemo() {
  mkdirSync(join(repo, ".cache"), { recursive: true });
  const aside = mkdtempSync(join(repo, ".cache/demo-"));
  const root = join(aside, "demo");
  run("create-mcp-app.js", [root, "--yes", "--no-install", "--no-git", "--pm", "npm"], repo);
  linkCheckout(root);
  for (const [name, starter] of Object.entries(EXTRAS))
    run("mcp-app.js", ["add", name, "-t", starter, "--no-install"], root);
  renameSync(root, demo);
  rmSync(aside, { recursive: true });
}

if (!existsSync(demo)) makeDemo();
linkCheckout(demo);
console.error("The demo is in .demo/. Edit .demo/widgets/picker.html and save, or delete the folder to start afresh.");

process.chdir(demo);
const bin = new URL("../bin/mcp-app.js", import.meta.url);
process.argv.splice(1, 1, fileURLToPath(bin), "dev");
await import(bin);

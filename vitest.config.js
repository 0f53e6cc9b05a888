import { existsSync } from "node:fs";
import { defaultExclude, defineConfig } from "vitest/config";

/** `npm test` leaves these and `THOROUGH` to `npm run test:all`. A single test joins them with the tag "slow". */
const SLOW = [
  // Other people's hosts and platforms.
  "test/{outside,packages,existing-server,conformance,targets}/**/*.test.js",
  "test/auth/{oauth,token}.test.js",
  "test/limits/rate.test.js",
  "test/sign-in/oauth.test.js",
  // Installs.
  "test/e2e/**/*.test.js",
  "test/starters/starters.test.js",
  "test/scaffold/{add,create}.test.js",
  // Soaks, and waits for deadlines.
  "test/dev/{soak,faults}.test.js",
  "test/live/heavy-packages.test.js",
  // A type checker, a test runner or a whole command with its browser for each test.
  "test/**/types.test.js",
  "test/starters/inline-scripts.test.js",
  "test/build/mistakes.test.js",
  "test/testing/runners.test.js",
  "test/check/command.test.js",
  "test/docs/examples.test.js",
  "test/host/nothing-silent.test.js",
  "test/commands/screenshot.test.js",
  "test/workbench/storage.test.js",
];

/** The finer points of a feature, each with a server or a page of its own. Everyday files cover the main ones. */
const THOROUGH = [
  "test/build/{proof,whole}.test.js",
  "test/check/{browser,hosts}.test.js",
  "test/commands/call.test.js",
  "test/dev/{files,front-door,one-copy}.test.js",
  "test/host/{bridge,problems,profiles,sandbox}.test.js",
  "test/limits/requests.test.js",
  "test/live/{parity,politeness,surroundings}.test.js",
  "test/model/chat.test.js",
  "test/proxy/recovery.test.js",
  "test/server/{plain-factory,results,shutdown}.test.js",
  "test/sign-in/test-users.test.js",
  "test/starters/{actions,chart}.test.js",
  "test/tunnel/tunnel.test.js",
  "test/widget/openai.test.js",
  "test/workbench/{dev,exact,forms,inspect,panels,problems}.test.js",
];

/** Debian's Chromium without its window opens a page for a third of the work. `SLOW` files use the whole browser. */
const HEADLESS_SHELL = "/usr/bin/chromium-headless-shell";
const usesShell = !process.env.MCP_APP_BROWSER && existsSync(HEADLESS_SHELL);

// No test may spend a real key. Workers, and the commands that they start, inherit this environment.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC_|OPENAI_|MCP_APP_MODEL)/i.test(name)) delete process.env[name];
}

const env = usesShell ? { MCP_APP_BROWSER: HEADLESS_SHELL } : {};
const everyday = {
  name: "everyday",
  include: ["test/**/*.test.{js,ts}"],
  exclude: [...defaultExclude, "test/fixtures/**", ...THOROUGH, ...SLOW],
  env,
};

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: everyday },
      { extends: true, test: { name: "thorough", include: THOROUGH, env } },
      { extends: true, test: { name: "slow", include: SLOW } },
    ],
    tags: [{ name: "slow", description: "Left out of npm test, though its file is not." }],
    setupFiles: ["test/support/clean-up.js"],
    // These are deadlines for a hang, not expectations of speed.
    testTimeout: 90_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    maxWorkers: 2,
  },
});

import { existsSync } from "node:fs";
import { defaultExclude, defineConfig } from "vitest/config";

/** The files that `npm test` leaves to `npm run test:all`. A single test joins them with the tag "slow". */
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

/** Debian's Chromium without its window opens a page for a third of the work. The slow tier uses the whole browser. */
const HEADLESS_SHELL = "/usr/bin/chromium-headless-shell";
const usesShell = !process.env.MCP_APP_BROWSER && existsSync(HEADLESS_SHELL);

// No test may spend a real key. Workers, and the commands that they start, inherit this environment.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC_|OPENAI_|MCP_APP_MODEL)/i.test(name)) delete process.env[name];
}

const everyday = {
  name: "everyday",
  include: ["test/**/*.test.{js,ts}"],
  exclude: [...defaultExclude, "test/fixtures/**", ...SLOW],
  env: usesShell ? { MCP_APP_BROWSER: HEADLESS_SHELL } : {},
};

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: everyday },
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

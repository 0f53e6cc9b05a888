import { existsSync } from "node:fs";
import { join } from "node:path";
import { readEnv } from "../project/env.ts";

/** Never `.env`, which may name a database with real data. */
export const TEST_ENV_FILE = ".env.test";

export interface MissingVariables {
  message: string;
  /** If it has, the user knows of the file, and may have left them out on purpose. */
  hasTestFile: boolean;
}

/** Undefined if a test gets every variable that `.env` would set. */
export function missingVariables(root: string): MissingVariables | undefined {
  const given = readEnv(root, TEST_ENV_FILE);
  const names = Object.keys(readEnv(root)).filter((name) => !(name in given));
  if (names.length === 0) return undefined;
  const hasTestFile = existsSync(join(root, TEST_ENV_FILE));
  const fix = hasTestFile
    ? `Add test values for those that it needs to ${TEST_ENV_FILE}.`
    : `Create ${TEST_ENV_FILE} with test values for those that it needs, or empty if it needs none.`;
  const cause = `Tests load ${TEST_ENV_FILE}, not .env, so the app doesn't get ${names.join(", ")}.`;
  return { message: `${cause} ${fix}`, hasTestFile };
}

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";

const FOLDER = "dist/types";

/** Writes the declarations of the package's exports. tsc also writes one for each file behind them, which no user reads. */
export function writeTypes(exports) {
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.types.json"], {
    stdio: "inherit",
  });
  const reached = new Set(Object.values(exports).flatMap(({ types }) => (types ? join(types) : [])));
  // A Set's loop also visits what is added on the way.
  for (const file of reached) {
    const code = readFileSync(file, "utf8").replace(/\/\*\*.*?\*\//gs, "");
    for (const [, path] of code.matchAll(/"(\.\.?\/[^"]+?)\.(?:tsx?|js)"/g))
      reached.add(join(dirname(file), `${path}.d.ts`));
  }
  for (const entry of readdirSync(FOLDER, { recursive: true })) {
    const path = join(FOLDER, entry);
    const isNeeded = [...reached].some((file) => file.startsWith(path));
    if (!isNeeded) rmSync(path, { recursive: true, force: true });
  }
}

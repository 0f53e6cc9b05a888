import { existsSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "create-mcp-app/config";

// The project's .venv, whether venv or uv made it. Without one, the Python on the PATH, such as conda's.
const isWindows = process.platform === "win32";
const inVenv = join(import.meta.dirname, ".venv", isWindows ? "Scripts/python.exe" : "bin/python");
const onPath = isWindows ? "python" : "python3";
const python = existsSync(inVenv) ? inVenv : onPath;

export default defineConfig({
  server: {
    command: [python, "server.py"],
    watch: ["*.py", "src/**/*.py"],
  },
});

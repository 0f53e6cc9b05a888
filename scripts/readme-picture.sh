#!/usr/bin/env bash
# Draws the README's pictures in docs/images. Run scripts/install-outside.sh and `npm run build` first.
set -euo pipefail
cd "$(dirname "$0")/.."

README_PICTURE=docs/images/vscode.png npx vitest run test/outside/vscode.e2e.test.js -t "scaffolded picker"
WORKBENCH_PICTURE=docs/images/workbench.png npx vitest run test/docs/workbench-picture.slow.test.js

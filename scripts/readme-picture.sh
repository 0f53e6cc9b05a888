#!/usr/bin/env bash
# Draws docs/images/vscode.png from screenshots of VS Code. Run scripts/install-outside.sh and `npm run build` first.
set -euo pipefail
cd "$(dirname "$0")/.."

README_PICTURE=docs/images/vscode.png npx vitest run test/outside/vscode-picker.test.js

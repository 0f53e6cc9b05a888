#!/usr/bin/env bash
# Installs the hosts and browsers that test/outside runs, on Debian with micromamba. What is there already is kept.
set -euo pipefail
cd "$(dirname "$0")/.."

# Firefox needs GTK and ALSA from the system.
debian_packages=(chromium webkit2gtk-driver xvfb libgtk-3-0 libasound2)
if ! dpkg -s "${debian_packages[@]}" >/dev/null 2>&1; then
  apt-get update -qq
  apt-get install -y -qq "${debian_packages[@]}"
fi

# Usage: from_conda_forge FOLDER PROGRAM PACKAGE...
from_conda_forge() {
  local folder="$PWD/.cache/$1" program="$2"
  shift 2
  if [ ! -x "$folder/bin/$program" ]; then
    micromamba create -q -y -p "$folder" -c conda-forge "$@"
  fi
}

from_conda_forge vscode code-server "code-server=4.114"
from_conda_forge firefox geckodriver "firefox=157" geckodriver
# The Inspector and the MCP conformance suite need Node 22 or later. All else runs on the machine's own Node.
from_conda_forge node node "nodejs=24"
# The official Python SDK, for the Python starter and the examples in the manual.
from_conda_forge python python3 "mcp=1.28"

for folder in test/outside test/packages; do
  if ! cmp -s "$folder/package-lock.json" "$folder/node_modules/.installed-lock.json"; then
    PATH="$PWD/.cache/node/bin:$PATH" npm ci --prefix "$folder" --ignore-scripts --no-audit --no-fund
    cp "$folder/package-lock.json" "$folder/node_modules/.installed-lock.json"
  fi
done

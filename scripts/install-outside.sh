#!/usr/bin/env bash
# Installs the programs and packages that the e2e tests run, on Debian with micromamba. What is there already is kept.
set -euo pipefail
cd "$(dirname "$0")/.."

# Usage: from_debian [--OPTION] PACKAGE...
from_debian() {
  local option=
  if [[ $1 == --* ]]; then option=$1 && shift; fi
  dpkg -s "$@" >/dev/null 2>&1 && return
  [ -n "${lists_are_fresh:-}" ] || apt-get update -qq
  lists_are_fresh=1
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $option "$@" >/dev/null
}

# Usage: from_conda_forge FOLDER PROGRAM ARGUMENT...
from_conda_forge() {
  local folder="$PWD/.cache/$1" program="$2"
  shift 2
  [ -f "$folder/$program" ] || micromamba create -q -y -p "$folder" -c conda-forge "$@"
}

from_npm() {
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed-lock.json" && return
  PATH="$PWD/.cache/node/bin:$PATH" npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund
  cp "$1/package-lock.json" "$1/node_modules/.installed-lock.json"
}

make_wine_prefix() {
  export WINEPREFIX="$PWD/.cache/wine" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe="
  local random_library="$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
  [ -f "$random_library" ] && return
  wine winecfg -v win10
  wineserver --wait
  # Go programs, such as esbuild, get their random bytes from a function that Wine 8 lacks.
  x86_64-w64-mingw32-gcc-win32 -shared -o "$random_library" -x c - -ladvapi32 <<'C'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID buffer, ULONG size);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T size) { return SystemFunction036(buffer, size); }
C
}

debian_packages() {
  # Firefox needs GTK and ALSA from the system.
  from_debian chromium chromium-headless-shell webkit2gtk-driver xvfb libgtk-3-0 libasound2 nginx-light
  from_debian --no-install-recommends wine wine64 gcc-mingw-w64-x86-64-win32
  make_wine_prefix
}

conda_packages() {
  from_conda_forge vscode bin/code-server "code-server=4.114"
  from_conda_forge firefox bin/geckodriver "firefox=157" geckodriver
  # The official Python SDK, for the Python starter and the examples in the manual.
  from_conda_forge python bin/python3 "mcp=1.28"
  from_conda_forge windows-node node.exe --platform win-64 "nodejs=22"
}

npm_packages() {
  for folder in test/outside test/packages test/conformance; do from_npm "$folder"; done
}

# Each package manager takes a lock, so each gets one job.
mkdir -p .cache
jobs=()
debian_packages &
jobs+=($!)
# The Inspector and the MCP conformance suite need Node 22 or later. All else runs on the machine's own Node.
status=0
if from_conda_forge node bin/node "nodejs=24"; then
  conda_packages &
  jobs+=($!)
  npm_packages &
  jobs+=($!)
else
  status=1
fi
for job in "${jobs[@]}"; do wait "$job" || status=1; done
exit "$status"

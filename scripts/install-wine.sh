#!/usr/bin/env bash
# Puts Windows Node and a Wine prefix that runs it into .cache/, for test/outside/windows.e2e.test.js. Needs Debian.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v wine >/dev/null || ! command -v x86_64-w64-mingw32-gcc-win32 >/dev/null; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends wine wine64 gcc-mingw-w64-x86-64-win32
fi

if [ ! -f .cache/windows-node/node.exe ]; then
  micromamba create -q -y -p "$PWD/.cache/windows-node" --platform win-64 -c conda-forge "nodejs=22"
fi

export WINEPREFIX="$PWD/.cache/wine" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe="
random_library="$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
if [ ! -f "$random_library" ]; then
  wine winecfg -v win10
  wineserver --wait
  # Go programs, such as esbuild, get their random bytes from a function that Wine 8 lacks.
  x86_64-w64-mingw32-gcc-win32 -shared -o "$random_library" -x c - -ladvapi32 <<'C'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID buffer, ULONG size);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T size) { return SystemFunction036(buffer, size); }
C
fi

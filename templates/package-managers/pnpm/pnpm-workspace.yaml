# pnpm 9 refuses this file without a list of packages.
packages: ["."]

# esbuild works without its install script.
allowBuilds:
  esbuild: false

# esbuild works without its install script.
allowBuilds:
  esbuild: false

import { resolve } from "node:path";

/** `import` of a built-in module runs all its lazy getters. For node:http alone, that loads Node's whole fetch stack. */
export const lazyBuiltins = {
  name: "lazy-builtins",
  setup(build) {
    build.onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace: "builtin" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule("${path}");`,
    }));
  },
};

/** Hono's adapter loads HTTP/2, and TLS with it, only to tell such requests apart. Our servers never get one. */
export const withoutHttp2 = {
  name: "without-http2",
  setup(build) {
    build.onResolve({ filter: /^node:http2$/ }, ({ path, importer }) =>
      /@hono[\\/]node-server/.test(importer) ? { path, namespace: "no-http2" } : undefined,
    );
    build.onLoad({ filter: /./, namespace: "no-http2" }, () => ({
      contents: "export class Http2ServerRequest {} export const constants = {};",
    }));
  },
};

export const lazyAjv = {
  name: "lazy-ajv",
  setup(build) {
    build.onResolve({ filter: /\/server\/_shims$/ }, () => ({
      path: resolve("src/runtime/targets/node/sdk-shims.ts"),
    }));
    build.onResolve({ filter: /\/server\/validators\/ajv$/ }, ({ kind }) =>
      kind === "require-call" ? { external: true } : undefined,
    );
  },
};

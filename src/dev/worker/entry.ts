import module from "node:module";

// Node 22 and later then keep the SDK's bytecode, which each later worker starts from.
(module as { enableCompileCache?(): unknown }).enableCompileCache?.();
await import("./main.ts");

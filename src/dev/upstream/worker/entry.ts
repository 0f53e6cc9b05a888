import module from "node:module";

// Node 22 and later then keep the SDK's bytecode, which each later worker starts from.
(module as { enableCompileCache?(): unknown }).enableCompileCache?.();
// If dev is killed, nobody else can end what the user's code has started.
process.on("disconnect", () => process.kill(process.platform === "win32" ? process.pid : -process.pid, "SIGKILL"));
await import("./main.ts");

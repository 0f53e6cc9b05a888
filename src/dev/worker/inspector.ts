/** Opens Node's inspector on a free loopback port, for dev to relay debuggers to, and returns its address. */
export async function openInspector(): Promise<string | undefined> {
  const inspector = await import("node:inspector");
  // It is open already in a process that a debugger has started.
  if (!inspector.url()) inspector.open(0, "127.0.0.1");
  // Otherwise an exit waits for the debugger to leave.
  process.on("exit", () => inspector.close());
  return inspector.url();
}

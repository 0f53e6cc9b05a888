/**
 * A time limit in milliseconds. Our own tests shorten it by name, so that they need not wait it out:
 * see test/support/deadlines.js.
 */
export function deadline(name: string, ms: number): number {
  return (globalThis as { __mcpAppDeadlines?: Record<string, number> }).__mcpAppDeadlines?.[name] ?? ms;
}

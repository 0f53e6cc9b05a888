import { type GuardWrite, guardCall, writeIn } from "./write.ts";

/** The methods of `window.openai` that write, as the bridge requests that they stand for. */
const REQUESTS: Record<string, (...args: unknown[]) => Parameters<typeof writeIn>[0]> = {
  callTool: (name, args) => ({ method: "tools/call", params: { name, arguments: args } }),
  sendFollowUpMessage: (message) => ({ method: "ui/message", params: { message } }),
  openExternal: (link) => ({ method: "ui/open-link", params: { link } }),
};

/** A host's own `window.openai` doesn't use the bridge, so its writes are guarded here. */
export function guardOpenAi(guard: GuardWrite, openai: object): object {
  function get(_copy: object, name: string | symbol): unknown {
    const value = Reflect.get(openai, name);
    if (typeof value !== "function" || !Object.hasOwn(REQUESTS, name)) return value;
    return (...args: unknown[]) => {
      const send = (): Promise<{ isError?: boolean } | undefined> => value.apply(openai, args);
      const write = writeIn(REQUESTS[String(name)]?.(...args) ?? {});
      if (!write) return send();
      // Its answers have another shape than the bridge's.
      return guardCall(
        guard,
        { ...write, key: `openai ${write.key}` },
        {
          send,
          record: (result) => (result?.isError ? undefined : JSON.stringify({ result })),
          replay: (answer) => JSON.parse(String(answer)).result,
        },
      );
    };
  }
  // Over a copy, as a proxy may not change what a frozen object returns.
  return new Proxy({ ...openai }, { get, set: (_copy, name, value) => Reflect.set(openai, name, value) });
}

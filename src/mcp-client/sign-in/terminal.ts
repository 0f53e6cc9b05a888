import type { FetchLike } from "@modelcontextprotocol/client";
import { printable } from "../../support/printable.ts";
import { challengeIn, type SignIn, type SignInOptions } from "./sign-in.ts";

/** Whether a user is at a terminal. Without one, nothing waits for a sign-in. */
export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY && !process.env.CI);
}

export function signInAtTerminal(signIn: SignIn, options: Omit<SignInOptions, "visit"> = {}): Promise<void> {
  const purpose = options.scope ? ` with the scope ${options.scope}` : "";
  function visit(url: string): void {
    console.error(printable(`To sign in to ${new URL(signIn.url).host}${purpose}, open:\n${url}`));
    // The address is printed, so a machine with no browser loses nothing.
    if (hasTerminal()) import("open").then(({ default: open }) => open(url)).catch(() => {});
  }
  return signIn.signIn({ ...options, visit });
}

/** Holds a refused request while the user signs in, then sends it again. Each scope is asked for once. */
export function interactiveFetch(signIn: SignIn): FetchLike {
  const asked = new Map<string | undefined, Promise<void>>();
  let queue: Promise<unknown> = Promise.resolve();

  return async (url, init) => {
    const response = await signIn.fetch(url, init);
    const challenge = init?.method === "POST" ? challengeIn(response) : undefined;
    if (!challenge || !(await signIn.isOffered())) return response;
    const { scope } = challenge;
    if (!asked.has(scope)) {
      const turn = queue.then(() => signInAtTerminal(signIn, { scope, signal: init?.signal ?? undefined }));
      asked.set(scope, turn);
      queue = turn.catch(() => {});
    }
    await response.body?.cancel();
    await asked.get(scope);
    return signIn.fetch(url, init);
  };
}

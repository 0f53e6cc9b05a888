import { HAS_FALLBACK } from "./has-fallback.ts";
import type { HostConnection } from "./host-connection.ts";

/** A host may ignore a request that it never announced. */
const UNANNOUNCED_TIMEOUT_MS = 3000;

const ADVICE = {
  /** Sent as the user's message. */
  sent: "",
  /** Taken by a host that doesn't announce messages. VS Code only puts it in the input box. */
  drafted: "If a message is waiting in the chat box, send it.",
  /** The model reads it at its next turn. */
  noted: "The assistant will see this with your next message.",
  untold: "This chat can't pass that on, so tell the assistant yourself.",
};

export interface Told {
  how: keyof typeof ADVICE;
  /** What is left for the user to do, as a sentence to show. Empty if nothing is. */
  advice: string;
}

export interface TellOptions {
  /** Starts no turn: the model reads it with the user's next message. */
  quiet?: boolean;
}

const told = (how: Told["how"]): Told => ({ how, advice: ADVICE[how] });

function succeeds(request: Promise<Record<string, unknown>>): Promise<boolean> {
  return request.then(({ isError }) => !isError).catch(() => false);
}

/** Tries the ways to reach the model, best first. */
export async function tellModel(app: HostConnection, text: string, { quiet }: TellOptions = {}): Promise<Told> {
  const offered = app.getHostCapabilities() ?? {};
  const content = [{ type: "text" as const, text }];
  const message = { role: "user" as const, content, _meta: { [HAS_FALLBACK]: true } };

  if (!quiet && offered.message && (await succeeds(app.sendMessage(message)))) return told("sent");

  // Before a draft, which the user may never send.
  const isNoted = offered.updateModelContext && (await succeeds(app.updateModelContext({ content })));
  if (quiet && isNoted) return { how: "noted", advice: "" };

  if (!quiet && !offered.message) {
    const isTaken = await succeeds(app.sendMessage(message, { timeout: UNANNOUNCED_TIMEOUT_MS }));
    if (isTaken) return told("drafted");
  }
  return told(isNoted ? "noted" : "untold");
}

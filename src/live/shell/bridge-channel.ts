import { LIVE_TOOL, type Poll, type PollReply, pollUri } from "../protocol.ts";
import { delay, type HostLink, METHOD_NOT_FOUND, type Message } from "./rpc.ts";

/** Longer than dev holds a poll, for hosts that lose a request without a word. */
const REPLY_DEADLINE_MS = 35_000;
/** A host may ask the user about each tool call, so a route that has never worked is not tried for long. */
const UNPROVEN_TOOL_ATTEMPTS = 3;
const REFUSAL =
  /den(y|ied)|declin|reject|refus|disallow|not (allowed|permitted|approved)|forbid|permission|consent|unauthori[sz]ed|blocked|by (the )?user|user cancel/i;
const OUTAGE =
  /ECONN|connection (was )?(refused|closed|reset|lost)|ERR_CONNECTION|fetch failed|failed to fetch|timed? ?out|unreachable|\b50[234]\b/i;

type Route = "read" | "tool";
export type Outcome = { reply: PollReply } | { failure: "error" | "refused" | "no-route" };

function replyIn({ result }: Message): PollReply | undefined {
  const [item] = (result?.contents ?? result?.content ?? []) as { text?: string }[];
  try {
    const reply = JSON.parse(item?.text ?? "");
    return typeof reply.cursor === "string" ? reply : undefined;
  } catch {
    return undefined;
  }
}

/** Reaches dev through the host's own bridge: by `resources/read` where that works, or else by an app-only tool. */
export class BridgeChannel {
  readonly #link: HostLink;
  readonly #uri: string;
  readonly #offered: Route[];
  #routes: Route[];
  #toolFailures = 0;
  #isProven = false;

  constructor(link: HostLink, uri: string, hostCapabilities: Record<string, unknown> = {}) {
    this.#link = link;
    this.#uri = uri;
    this.#offered = [
      ...(hostCapabilities.serverResources ? ["read" as const] : []),
      ...(hostCapabilities.serverTools ? ["tool" as const] : []),
    ];
    this.#routes = this.#offered;
  }

  /** Lets a refused route be tried again, because the user asked. */
  reopen(): void {
    if (this.#routes.length === 0) this.#routes = this.#offered;
  }

  async send(poll: Poll): Promise<Outcome> {
    if (this.#offered.length === 0) return { failure: "no-route" };
    for (const route of this.#routes) {
      const answer = await Promise.race([
        this.#request(route, { ...poll, nonce: Math.random().toString(36).slice(2) }),
        delay(REPLY_DEADLINE_MS),
      ]);
      const reply = answer && replyIn(answer);
      if (reply) {
        this.#routes = [route];
        this.#isProven = true;
        return { reply };
      }
      const text = answer ? JSON.stringify(answer.error?.message ?? answer.result) : "timed out";
      if (OUTAGE.test(text)) break;
      const gaveUp = route === "tool" && !this.#isProven && ++this.#toolFailures >= UNPROVEN_TOOL_ATTEMPTS;
      if (gaveUp || answer?.error?.code === METHOD_NOT_FOUND || REFUSAL.test(text))
        this.#routes = this.#routes.filter((other) => other !== route);
    }
    return { failure: this.#routes.length === 0 ? "refused" : "error" };
  }

  #request(route: Route, poll: Poll): Promise<Message> {
    const uri = pollUri(this.#uri, poll);
    return route === "read"
      ? this.#link.request("resources/read", { uri })
      : this.#link.request("tools/call", { name: LIVE_TOOL, arguments: { uri } });
  }
}

import type { PageReport } from "../../probe/watch-page.ts";
import type { Poll, PollReply } from "../protocol.ts";
import type { BridgeChannel, Outcome } from "./bridge-channel.ts";
import { delay } from "./rpc.ts";

const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 8000;
const REPORT_INTERVAL_MS = 100;
const MOST_QUEUED_REPORTS = 200;
/** Reports travel in a URI, which may end up in a request header. */
const BATCH_CHARACTERS = 3000;

export interface PollerOptions {
  channel: BridgeChannel;
  cursor: string;
  holding(): Pick<Poll, "version" | "libraries">;
  apply(reply: PollReply): Promise<void>;
  onRefusal(): void;
}

function visible(): Promise<unknown> {
  return new Promise((resolve) =>
    document.hidden ? document.addEventListener("visibilitychange", resolve, { once: true }) : resolve(null),
  );
}

function trimmed(report: PageReport): PageReport {
  return "stack" in report
    ? {
        ...report,
        stack: report.stack
          ?.split("\n")
          .filter((line) => /:\d+:\d+\)?$/.test(line))
          .slice(0, 6)
          .join("\n"),
      }
    : report;
}

/** Asks dev for changes, and carries the widget's reports to it, for as long as the host allows. */
export class Poller {
  readonly #options: PollerOptions;
  /** Dev holds only a few polls open. A widget that hears of a change tells the others in this host. */
  readonly #siblings = new BroadcastChannel("mcp-app-live");
  readonly #mountedAt = Date.now();
  readonly #reports: PageReport[] = [];
  #cursor: string;
  #isStopped = false;
  #isReporting = false;
  #isReachable = false;

  constructor(options: PollerOptions) {
    this.#options = options;
    this.#cursor = options.cursor;
  }

  /** Asks once, and applies the answer. */
  async check(wait?: number): Promise<Outcome> {
    const { channel, holding, apply, onRefusal } = this.#options;
    const outcome = await channel.send({ cursor: this.#cursor, wait, ...holding() });
    this.#isReachable = "reply" in outcome;
    if ("reply" in outcome) {
      if (wait && outcome.reply.cursor !== this.#cursor) this.#siblings.postMessage(outcome.reply.cursor);
      this.#cursor = outcome.reply.cursor;
      await apply(outcome.reply);
      void this.#flush();
    } else if (outcome.failure !== "error") {
      this.stop();
      if (outcome.failure === "refused") onRefusal();
    }
    return outcome;
  }

  async keepPolling(): Promise<void> {
    for (let backoff = FIRST_BACKOFF_MS; !this.#isStopped; ) {
      await visible();
      if (this.#isStopped) return;
      const outcome = await this.check(this.#mountedAt);
      const pause = "reply" in outcome ? outcome.reply.pauseMs : backoff;
      backoff = "reply" in outcome ? FIRST_BACKOFF_MS : Math.min(backoff * 2, LONGEST_BACKOFF_MS);
      if (pause) await Promise.race([delay(pause), this.#newsFromSibling()]);
    }
  }

  stop(): void {
    this.#isStopped = true;
  }

  report(report: PageReport): void {
    if (this.#reports.length < MOST_QUEUED_REPORTS) this.#reports.push(trimmed(report));
    void this.#flush();
  }

  #newsFromSibling(): Promise<void> {
    return new Promise((resolve) => (this.#siblings.onmessage = ({ data }) => data !== this.#cursor && resolve()));
  }

  async #flush(): Promise<void> {
    if (this.#isReporting) return;
    this.#isReporting = true;
    while (this.#reports.length > 0 && this.#isReachable && !this.#isStopped) {
      await delay(REPORT_INTERVAL_MS);
      const fits = (count: number): boolean => JSON.stringify(this.#reports.slice(0, count)).length < BATCH_CHARACTERS;
      let count = 1;
      while (count < this.#reports.length && fits(count + 1)) count++;
      const outcome = await this.#options.channel.send({ reports: this.#reports.splice(0, count) });
      if ("failure" in outcome) break;
    }
    this.#isReporting = false;
  }
}

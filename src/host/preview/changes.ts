import { randomUUID } from "node:crypto";
import type { Request, Response } from "express";
import type { DevSession } from "../../dev/session.ts";
import { shortHash } from "../../support/hash.ts";

const HOLD_MS = 20_000;

/** Tells preview tabs that something has changed, and lets each find out whether it concerns them. */
export class Changes {
  /** New after each change to the project. */
  revision: string = randomUUID();
  readonly #session: DevSession;

  constructor(session: DevSession) {
    this.#session = session;
    session.on("change", () => (this.revision = randomUUID()));
  }

  /** Stands for all that a tab depends on: what it shows, and the server that it calls. */
  fingerprint(shown: unknown): string {
    const version = this.#session.supervisor.serving?.version;
    return shortHash(JSON.stringify([shown, version?.bundle?.file, version?.env]));
  }

  /** Answers with the revision as soon as it differs from the one in `after`. */
  serveRevision(req: Request, res: Response): void {
    const answer = (): unknown => res.headersSent || res.json(this.revision);
    const timer = setTimeout(answer, req.query.after === this.revision ? HOLD_MS : 0);
    this.#session.on("change", answer);
    res.once("close", () => {
      clearTimeout(timer);
      this.#session.off("change", answer);
    });
  }
}

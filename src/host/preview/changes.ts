import { randomUUID } from "node:crypto";
import type { Request, Response } from "express";
import { shortHash } from "../../support/hash.ts";
import type { PreviewSource } from "./source.ts";

const HOLD_MS = 20_000;

/** Tells preview tabs that something has changed, and lets each find out whether it concerns them. */
export class Changes {
  /** New after each change to the project. */
  revision: string = randomUUID();
  readonly #source: PreviewSource;

  constructor(source: PreviewSource) {
    this.#source = source;
    source.subscribe(() => (this.revision = randomUUID()));
  }

  /** Stands for all that a tab depends on: what it shows, and the server that it calls. */
  fingerprint(shown: unknown): string {
    return shortHash(JSON.stringify([shown, this.#source.serverVersion()]));
  }

  /** Answers with the revision as soon as it differs from the one in `after`. */
  serveRevision(req: Request, res: Response): void {
    const answer = (): unknown => res.headersSent || res.json(this.revision);
    const timer = setTimeout(answer, req.query.after === this.revision ? HOLD_MS : 0);
    const unsubscribe = this.#source.subscribe(answer);
    res.once("close", () => {
      clearTimeout(timer);
      unsubscribe();
    });
  }
}

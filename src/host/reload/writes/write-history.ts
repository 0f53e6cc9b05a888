const MAX_WRITES = 200;

export interface SentWrite {
  name: string;
  key?: string;
  /** The version of the widget that sent it. */
  version: number;
  /** Whether the widget sent it by itself, before the user did anything. */
  isStartUp: boolean;
  /** Set once it has succeeded. */
  answer?: unknown;
}

/** The writes that the versions of one open widget have sent. */
export class WriteHistory {
  /** Counts saves. */
  version = 0;
  readOnlyTools: string[] = [];
  /** Whether the page that holds this history has replaced another, so that even version 0 is a reload. */
  isInherited = false;
  #writes: SentWrite[] = [];
  readonly #inFlight = new Map<SentWrite, Promise<unknown>>();

  add(write: SentWrite, answer: Promise<unknown>): void {
    this.#writes.push(write);
    // A widget that polls must not push out what it sent at its start.
    if (this.#writes.length > MAX_WRITES) this.#writes.splice(MAX_WRITES / 2, 1);
    const done = answer.then((value) => {
      write.answer = value;
      this.#inFlight.delete(write);
    });
    this.#inFlight.set(write, done);
  }

  before(version: number): SentWrite[] {
    return this.#writes.filter((write) => write.version < version);
  }

  /** Waits for the answer, and returns it if it was a success. */
  async answerTo(write: SentWrite): Promise<unknown> {
    await this.#inFlight.get(write);
    return write.answer;
  }

  settled(): Promise<unknown> {
    return Promise.all(this.#inFlight.values());
  }

  /** As JSON, for the page that replaces this one. */
  export(): SentWrite[] {
    return this.#writes.map((write) => ({ ...write, version: -1 }));
  }

  inherit(writes: SentWrite[]): void {
    this.isInherited = true;
    this.#writes.unshift(...writes);
  }
}

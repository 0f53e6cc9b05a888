import type { Message } from "../../widget/host-link.ts";

const HAS_EFFECT = /^(ui\/(message|open-link|download-file)|sampling\/createMessage)$/;
const REMEMBERED_ANSWERS = 50;
const UNANSWERED: Message = { error: { code: -32000, message: "This was sent before the widget was reloaded." } };

interface History {
  /** The first version that made a request of this kind. */
  since: number;
  /** By their parameters, the latest last. */
  answers: Map<string, Message | Promise<Message>>;
}

export type EffectRecord = [kind: string, answers: [string, Message][]][];

function keyOf({ params }: Message): string {
  return JSON.stringify({ ...params, _meta: undefined });
}

/** The side effects that the widget has had, with their answers, so that a save repeats none. */
export class Effects {
  readOnlyTools: string[] = [];
  readonly #histories = new Map<string, History>();
  #version = 0;

  nextVersion(): number {
    return ++this.#version;
  }

  /** What a request does, whatever its arguments. Undefined if it has no effect. */
  kindOf({ method = "", params }: Message): string | undefined {
    if (method !== "tools/call") return HAS_EFFECT.test(method) ? method : undefined;
    return this.readOnlyTools.includes(String(params?.name)) ? undefined : `the call of ${params?.name}`;
  }

  remember(kind: string, request: Message, answer: Promise<Message>, version: number): void {
    const { since, answers }: History = this.#histories.get(kind) ?? { since: version, answers: new Map() };
    this.#histories.set(kind, { since, answers });
    const key = keyOf(request);
    answers.delete(key);
    answers.set(key, answer);
    void answer.then((reply) => answers.get(key) === answer && answers.set(key, reply));
    for (const old of [...answers.keys()].slice(0, -REMEMBERED_ANSWERS)) answers.delete(old);
  }

  /** If a version before this one made such a request: the answer to the same one, or else to the latest. */
  earlierAnswer(kind: string, request: Message, version: number): Message | Promise<Message> | undefined {
    const history = this.#histories.get(kind);
    if (!history || history.since >= version) return undefined;
    return history.answers.get(keyOf(request)) ?? [...history.answers.values()].at(-1);
  }

  /** As JSON, for the shell that takes this one's place. */
  record(): EffectRecord {
    return [...this.#histories].map(([kind, { answers }]) => [
      kind,
      [...answers].map(([key, answer]) => [key, answer instanceof Promise ? UNANSWERED : answer]),
    ]);
  }

  inherit(record: EffectRecord): void {
    for (const [kind, answers] of record) this.#histories.set(kind, { since: 0, answers: new Map(answers) });
  }
}

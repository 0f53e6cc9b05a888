import type { Tool } from "@modelcontextprotocol/client";
import { signal } from "@preact/signals";
import { parse } from "jsonc-parser";
import { isRecord } from "../../../../diagnostics/shape.ts";
import type { CallPlan } from "../../../../host/browser/hosted-call.ts";
import type { Arguments } from "../../../../host/call/record.ts";
import { isReadOnly } from "../../../../host/call/tools.ts";
import type { ToolUse } from "../../../../host/model/messages.ts";
import { pretty } from "../../format.ts";
import type { Turn } from "../turn.ts";
import { approve } from "./approvals.ts";

/** A call that the model makes. Its widget mounts while the input is still being written. */
export class ToolCall {
  readonly id: string;
  readonly name: string;
  readonly input = signal<Arguments>({});
  readonly phase = signal<"writing" | "held" | "settled">("writing");
  /** Missing if the model has no such tool, or the user has removed the call. */
  readonly turn = signal<Turn | undefined>();
  /** Why the tool wasn't called. The model is told this in place of a result. */
  readonly refusal = signal<string | undefined>();
  #json = "";
  #release?: (input?: Arguments) => void;

  constructor(id: string, name: string, tool: Tool | undefined, createTurn: (plan: CallPlan) => Turn) {
    this.id = id;
    this.name = name;
    const complete = new Promise<Arguments | undefined>((release) => {
      this.#release = release;
    });
    const live = { complete, subscribe: this.input.subscribe.bind(this.input) };
    if (tool) this.turn.value = createTurn({ tool, arguments: {}, live });
    else this.refusal.value = `There is no tool named ${name}.`;
  }

  write(json: string): void {
    this.#json += json;
    // This parser closes whatever is still open.
    const partial: unknown = parse(this.#json);
    if (isRecord(partial)) this.input.value = partial;
  }

  /** Calls the tool, once that is allowed, and waits for its end. */
  async run({ input, unreadableInput }: ToolUse, stopped: AbortSignal): Promise<void> {
    const turn = this.turn.peek();
    if (!turn) return;
    if (unreadableInput !== undefined) return this.#refuse(`The input is not a JSON object: ${unreadableInput}`);
    this.input.value = input;
    turn.plan = { ...turn.plan, arguments: input };
    const ended = new AbortController();
    const unsubscribe = turn.record.subscribe(({ running }) => running || ended.abort());
    const over = AbortSignal.any([stopped, ended.signal]);
    const isAllowed = isReadOnly(turn.plan.tool) || (await this.#askUser(over));
    if (isAllowed && !over.aborted) {
      turn.plan = { ...turn.plan, live: undefined };
      this.#settle(input);
      await new Promise((resolve) => over.addEventListener("abort", resolve));
    } else if (!over.aborted) {
      this.#refuse("The user denied this call.");
    }
    unsubscribe();
  }

  /** Ends the call wherever it has got to. */
  abandon(): void {
    this.#settle();
    const turn = this.turn.peek();
    if (turn?.record.peek().running) void turn.call?.cancel();
  }

  #askUser(withdrawn: AbortSignal): Promise<boolean> {
    this.phase.value = "held";
    const question = `Let the model call ${this.name}? It isn't marked read-only.`;
    return approve({ question, detail: pretty(this.input.peek()) }, withdrawn);
  }

  #refuse(reason: string): void {
    this.refusal.value = reason;
    this.#settle();
  }

  #settle(input?: Arguments): void {
    this.phase.value = "settled";
    this.#release?.(input);
  }
}

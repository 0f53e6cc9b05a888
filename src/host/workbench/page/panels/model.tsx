import type { CallToolResult } from "@modelcontextprotocol/client";
import type { ComponentChildren, VNode } from "preact";
import { HOST_LIMITS } from "../../../../rules/constants.ts";
import { offers, PROFILES } from "../../../../rules/hosts/profiles.ts";
import { resultSize } from "../../../../rules/result-rules.ts";
import { Content, LongText } from "../chat/content.tsx";
import { count, ownResult, plural, pretty } from "../format.ts";
import { turns } from "../state/conversation.ts";
import { settings } from "../state/settings.ts";
import type { Turn } from "../state/turn.ts";

const CAPS = { Claude: HOST_LIMITS.resultCharacters, "Claude Code": HOST_LIMITS.claudeCodeResultCharacters };

function Part({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <div class="part">
      <h4>{title}</h4>
      {children}
    </div>
  );
}

function Size({ result }: { result: CallToolResult }): VNode {
  const size = resultSize(result);
  return (
    <Part title={`Result size: ${plural(size, "character")}`}>
      {Object.entries(CAPS).map(([host, cap]) => (
        <label key={host} class="gauge">
          <span>{host}</span>
          <meter value={size} max={cap} low={cap * 0.8} high={cap - 1} optimum={0} />
          <span>
            {size < cap / 100 ? "<1" : Math.round((100 * size) / cap)}% of {count(cap)}
          </span>
        </label>
      ))}
    </Part>
  );
}

function TurnForModel({ turn, number }: { turn: Turn; number: number }): VNode {
  const { result, error, running, contextUpdates, messages, viewState } = turn.record.value;
  const context = contextUpdates.at(-1);
  const { structuredContent, _meta } = ownResult(result ?? { content: [] });
  const seesStructured = offers(PROFILES[settings.value.profile], "structuredContentForModel");
  const unseen = {
    structuredContent: seesStructured ? undefined : structuredContent,
    _meta,
    viewState: viewState ?? undefined,
  };
  return (
    <section class="for-model">
      <h3>
        <span class="mono">{turn.plan.tool.name}</span> <span class="hint">turn {number}</span>
      </h3>
      <Part title={result?.isError || error ? "Error" : "Result"}>
        <Content blocks={result?.content} />
        {seesStructured && structuredContent !== undefined && <LongText text={pretty(structuredContent)} isCode />}
        {!result?.content?.length && <p class="hint">{error ?? (running ? "Waiting for it." : "No content.")}</p>}
      </Part>
      <Part
        title={
          contextUpdates.length > 1
            ? `Context from the widget (last of ${contextUpdates.length})`
            : "Context from the widget"
        }
      >
        <Content blocks={context?.content} />
        {context?.structuredContent && <LongText text={pretty(context.structuredContent)} isCode />}
        {!context && <p class="hint">None.</p>}
      </Part>
      <Part title="Messages from the widget">
        <Content blocks={messages.flatMap(({ content }) => content)} />
        {messages.length === 0 && <p class="hint">None.</p>}
      </Part>
      {result && <Size result={result} />}
      {Object.values(unseen).some(Boolean) && (
        <details>
          <summary>Only the widget sees</summary>
          <LongText text={pretty(unseen)} isCode />
        </details>
      )}
    </section>
  );
}

export function ModelPanel(): VNode {
  return (
    <div class="stack">
      <h2>What the model sees</h2>
      {turns.value.map((turn, index) => <TurnForModel key={turn.id} turn={turn} number={index + 1} />).reverse()}
      {turns.value.length === 0 && <p class="hint">Nothing yet. Results, context updates and messages show here.</p>}
    </div>
  );
}

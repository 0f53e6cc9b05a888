import type { CallToolResult } from "@modelcontextprotocol/client";
import type { ComponentChildren, VNode } from "preact";
import { resultSize } from "../../../diagnostics/rules/result-rules.ts";
import type { ModelContent } from "../../../host/model/model-view.ts";
import { applyResultFaults } from "../../../host/settings/faults.ts";
import { activeFaults } from "../../../host/settings/settings.ts";
import { HOST_LIMITS } from "../../../protocol/constants.ts";
import { Content, LongText } from "../chat/content.tsx";
import { SentRequests } from "../chat/sent-requests.tsx";
import { count, ownResult, plural, pretty } from "../format.ts";
import { turns } from "../state/conversation.ts";
import { forModel, settings } from "../state/settings.ts";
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

function ModelContentView({ given, otherwise }: { given?: ModelContent; otherwise: string }): VNode {
  const { content = [], structuredContent } = given ?? {};
  return (
    <>
      <Content blocks={content} />
      {structuredContent !== undefined && <LongText text={pretty(structuredContent)} isCode />}
      {content.length === 0 && structuredContent === undefined && <p class="hint">{otherwise}</p>}
    </>
  );
}

function TurnForModel({ turn, number }: { turn: Turn; number: number }): VNode {
  const record = turn.record.value;
  const { result, running, contextUpdates, messages, viewState } = record;
  const { tool } = turn.plan;
  const view = forModel.value;
  const isModelsTool = view.tools([tool]).length > 0;
  const given = running ? undefined : view.result(tool, record);
  const { structuredContent, _meta } = ownResult(
    applyResultFaults(result ?? { content: [] }, activeFaults(settings.value)),
  );
  const unseen = {
    structuredContent: given?.structuredContent === undefined ? structuredContent : undefined,
    _meta,
    viewState: viewState ?? undefined,
  };
  const hasWidget = record.phase !== "none";
  const updates = contextUpdates.length > 1 ? ` (last of ${contextUpdates.length})` : "";
  return (
    <section class="for-model">
      <h3>
        <span class="mono">{tool.name}</span> <span class="hint">turn {number}</span>
      </h3>
      <Part title={given?.isError ? "Error" : "Result"}>
        {isModelsTool ? (
          <ModelContentView given={given} otherwise={running ? "Waiting for it." : "No content."} />
        ) : (
          <p class="hint">Nothing. Only a widget can call this tool, and its result stays there.</p>
        )}
      </Part>
      {hasWidget && (
        <Part title={`Context from the widget${updates}`}>
          <ModelContentView given={view.context(contextUpdates)} otherwise="None." />
        </Part>
      )}
      {(hasWidget || messages.length > 0) && (
        <Part title="Messages from the widget">
          <ModelContentView
            given={{ content: messages.flatMap(({ content, draft }) => (draft ? [] : content)) }}
            otherwise="None."
          />
        </Part>
      )}
      {result && isModelsTool && <Size result={result} />}
      {hasWidget && Object.values(unseen).some(Boolean) && (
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
      <SentRequests />
      {turns.value.map((turn, index) => <TurnForModel key={turn.id} turn={turn} number={index + 1} />).reverse()}
      {turns.value.length === 0 && <p class="hint">Nothing yet. Results, context updates and messages show here.</p>}
    </div>
  );
}

import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { LongText } from "../chat/content.tsx";
import { consoleLines } from "../state/log.ts";
import { FilterBar, useNewest } from "./log-list.tsx";

const NEAR_END_PX = 20;

export function ConsolePanel(): VNode {
  const lines = consoleLines.matching(({ level, tool, text }) => `${level} ${tool} ${text}`);
  const { newest, older } = useNewest(lines, consoleLines);
  const list = useRef<HTMLDivElement>(null);
  // As in a browser, it follows new lines unless the user has scrolled up. This is measured before they are drawn.
  const panel = list.current?.parentElement;
  const wasAtEnd = !panel || panel.scrollHeight - panel.scrollTop - panel.clientHeight < NEAR_END_PX;
  useLayoutEffect(() => {
    if (wasAtEnd) list.current?.parentElement?.scrollTo({ top: list.current.scrollHeight });
  });
  return (
    <>
      <FilterBar buffer={consoleLines} />
      <div ref={list}>
        {older}
        {newest.map(({ id, level, tool, text }) => (
          <div key={id} class="console-line" data-level={level}>
            <LongText text={text} isCode />
            <span class="hint">
              {level} · {tool}
            </span>
          </div>
        ))}
      </div>
      {lines.length === 0 && (
        <p class="hint stack">
          {consoleLines.entries.value.length > 0 ? "No line matches." : "What widgets print or log shows here."}
        </p>
      )}
    </>
  );
}

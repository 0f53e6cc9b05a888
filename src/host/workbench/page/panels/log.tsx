import { signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { isRecord } from "../../../../rules/shape.ts";
import type { TrafficEntry } from "../../../browser/traffic.ts";
import { LongText } from "../chat/content.tsx";
import { Select } from "../controls.tsx";
import { duration, plural } from "../format.ts";
import { consoleLines, recordsLiveTraffic, traffic } from "../state/log.ts";
import { status } from "../state/server.ts";

const LONGEST_STRING = 2000;
const CHANNELS = { all: "All", bridge: "Bridge", mcp: "MCP" };
const CLOCK = new Intl.DateTimeFormat("en-GB", {
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  fractionalSecondDigits: 3,
});

const filter = signal("");
const channel = signal<keyof typeof CHANNELS>("all");

const matches = (text: string): boolean => text.toLowerCase().includes(filter.value.trim().toLowerCase());

function FilterBar({ onClear, children }: { onClear(): void; children?: ComponentChildren }): VNode {
  return (
    <div class="filter-bar">
      <input
        type="search"
        aria-label="Filter"
        placeholder="Filter"
        value={filter.value}
        onInput={(event) => {
          filter.value = event.currentTarget.value;
        }}
      />
      {children}
      <button type="button" class="quiet" onClick={onClear}>
        Clear
      </button>
    </div>
  );
}

function titleOf({ method, params }: TrafficEntry): string {
  const subject = isRecord(params) ? (params.name ?? params.uri) : undefined;
  return typeof subject === "string" ? `${method} ${subject}` : method;
}

/** A widget's HTML or an image would bury the fields around it. */
function shorten(_key: string, value: unknown): unknown {
  if (typeof value !== "string" || value.length <= LONGEST_STRING) return value;
  return `${value.slice(0, LONGEST_STRING / 10)}… (${plural(value.length, "character")})`;
}

function Entry({ entry }: { entry: TrafficEntry }): VNode {
  const [isOpen, setOpen] = useState(false);
  const { from, to, at, params, result, error, pending, milliseconds } = entry;
  return (
    <details class="entry" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span class={error ? "title mono error-text" : "title mono"}>{titleOf(entry)}</span>
        <span class="hint">
          {from} → {to}
          {pending && " · waiting"}
          {milliseconds !== undefined && ` · ${error ? "failed after " : ""}${duration(milliseconds)}`}
        </span>
        <span class="hint timing">{CLOCK.format(at)}</span>
      </summary>
      {isOpen && <LongText text={JSON.stringify({ params, result, error }, shorten, 2)} isCode />}
    </details>
  );
}

export function LogPanel(): VNode {
  const shown = traffic.value.filter((entry) => {
    const isBridge = entry.from === "widget" || entry.to === "widget";
    const isOnChannel = channel.value === "all" || isBridge === (channel.value === "bridge");
    return (
      isOnChannel && (recordsLiveTraffic.value || !entry.live) && matches(`${titleOf(entry)} ${entry.from} ${entry.to}`)
    );
  });
  return (
    <>
      <FilterBar
        onClear={() => {
          traffic.value = [];
        }}
      >
        <Select
          label="Channel"
          value={channel.value}
          options={CHANNELS}
          onChange={(next) => {
            channel.value = next;
          }}
        />
      </FilterBar>
      {shown.map((entry) => <Entry key={entry.id} entry={entry} />).reverse()}
      <div class="stack">
        <p class="hint">{shown.length > 0 ? "Newest first." : "No messages."}</p>
        {status.value?.isDev && (
          <label class="check">
            <input
              type="checkbox"
              checked={recordsLiveTraffic.value}
              onChange={(event) => {
                recordsLiveTraffic.value = event.currentTarget.checked;
              }}
            />
            Log live reload's polling too
          </label>
        )}
      </div>
    </>
  );
}

export function ConsolePanel(): VNode {
  const shown = consoleLines.value.filter(({ level, tool, text }) => matches(`${level} ${tool} ${text}`));
  return (
    <>
      <FilterBar
        onClear={() => {
          consoleLines.value = [];
        }}
      />
      {shown.toReversed().map(({ id, level, tool, text }) => (
        <div key={id} class="console-line" data-level={level}>
          <LongText text={text} isCode />
          <span class="hint">
            {level} · {tool}
          </span>
        </div>
      ))}
      <p class="hint stack">{shown.length > 0 ? "Newest first." : "What widgets print or log shows here."}</p>
    </>
  );
}

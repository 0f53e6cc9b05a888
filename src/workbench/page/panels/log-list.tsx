// What Log and Console share.
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { count, plural } from "../format.ts";
import type { LogBuffer } from "../state/log.ts";

/** Drawing thousands of entries at each new one would slow the page. */
const PAGE_SIZE = 200;

type AnyLogBuffer = Pick<LogBuffer<never>, "filter" | "dropped" | "clear">;

export function FilterBar({ buffer, children }: { buffer: AnyLogBuffer; children?: ComponentChildren }): VNode {
  return (
    <div class="filter-bar">
      <input
        type="search"
        aria-label="Filter"
        placeholder="Filter"
        value={buffer.filter.value}
        onInput={(event) => {
          buffer.filter.value = event.currentTarget.value;
        }}
      />
      {children}
      <button type="button" class="quiet" onClick={() => buffer.clear()}>
        Clear
      </button>
    </div>
  );
}

/** The newest entries, and a placeholder for the rest. */
export function useNewest<Entry>(entries: Entry[], buffer: AnyLogBuffer): { newest: Entry[]; older?: VNode } {
  const [limit, setLimit] = useState(PAGE_SIZE);
  const hidden = entries.length - limit;
  const dropped = buffer.dropped.value;
  if (hidden <= 0 && dropped === 0) return { newest: entries };
  const older = (
    <p class="hint stack">
      {hidden > 0 ? (
        <button type="button" class="link" onClick={() => setLimit(limit + PAGE_SIZE)}>
          Show older ({count(hidden)})
        </button>
      ) : (
        `Dropped to save memory: ${plural(dropped, "older line")}.`
      )}
    </p>
  );
  return { newest: entries.slice(-limit), older };
}

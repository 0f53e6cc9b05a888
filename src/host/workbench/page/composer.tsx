import type { Tool } from "@modelcontextprotocol/client";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { isRecord } from "../../../rules/shape.ts";
import { resourceUriOf } from "../../../rules/tool-rules.ts";
import { messageOf } from "../../../support/user-error.ts";
import type { Arguments } from "../../record.ts";
import { Segments, Select } from "./controls.tsx";
import { Properties } from "./form/fields.tsx";
import { type Schema, unwrap } from "./form/schema.ts";
import { type FieldErrors, findErrors } from "./form/validate.ts";
import { pretty } from "./format.ts";
import { draft, edit, openScenario, playback, run } from "./state/composer.ts";

const PLAYBACKS = { whole: "All at once", stream: "Streamed", cancel: "Streamed, then cancelled" };

/** JSON as typed, and the arguments that were current then. */
interface Typed {
  text: string;
  args: Arguments;
  mistake?: string;
}

function parse(text: string): Typed {
  try {
    const args: unknown = JSON.parse(text.trim() || "{}");
    return isRecord(args) ? { text, args } : { text, args: draft.value, mistake: "The arguments must be an object." };
  } catch (error) {
    return { text, args: draft.value, mistake: messageOf(error) };
  }
}

/** The arguments of the selected tool, and the button that calls it. */
export function Composer({ tool }: { tool: Tool }): VNode {
  const [mode, setMode] = useState<"form" | "json">("form");
  const [lastTyped, setTyped] = useState<Typed>();
  const [wasRefused, setRefused] = useState(false);
  const root = tool.inputSchema as Schema;
  const schema = unwrap(root, root);
  const typed = mode === "json" && lastTyped?.args === draft.value ? lastTyped : undefined;
  const errors = findErrors(root, draft.value);
  const shownErrors: FieldErrors = wasRefused ? errors : new Map();
  const fixedBy = openScenario.value?.result && openScenario.value.file;

  function submit(event: Event): void {
    event.preventDefault();
    setRefused(errors.size > 0);
    if (errors.size === 0 && !typed?.mistake) run();
  }

  function type(text: string): void {
    const next = parse(text);
    setTyped(next);
    edit(next.args);
  }

  return (
    <form
      class="composer"
      aria-label="Call"
      noValidate
      onSubmit={submit}
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.defaultPrevented) submit(event);
      }}
    >
      <div>
        <h2>{tool.title ?? tool.annotations?.title ?? tool.name}</h2>
        {tool.description && <p class="hint description">{tool.description}</p>}
      </div>
      <Segments<typeof mode>
        label="Arguments"
        value={mode}
        options={{ form: "Form", json: "JSON" }}
        onChange={setMode}
      />
      {mode === "json" ? (
        <textarea
          class="mono json"
          aria-label="Arguments as JSON"
          aria-invalid={Boolean(typed?.mistake)}
          spellcheck={false}
          value={typed?.text ?? pretty(draft.value)}
          onInput={(event) => type(event.currentTarget.value)}
        />
      ) : (
        <Properties
          {...{ schema, root, place: "#", errors: shownErrors }}
          value={draft.value}
          onChange={(args) => edit(args as Arguments)}
        />
      )}
      {mode === "form" && Object.keys(schema.properties ?? {}).length === 0 && <p class="hint">It declares none.</p>}
      {resourceUriOf(tool) && (
        <Select
          label="Input arrives"
          value={playback.value ?? "whole"}
          options={PLAYBACKS}
          onChange={(next) => {
            playback.value = next === "whole" ? undefined : next;
          }}
        />
      )}
      {fixedBy && <p class="hint">Shows the result in {fixedBy}. Edit an argument, or select the tool, to call it.</p>}
      <div class="error-text" role="alert">
        {typed?.mistake}
        {!typed?.mistake &&
          [...shownErrors].reverse().map(([place, message]) => (
            <p key={place}>
              {decodeURI(place).slice(2).replaceAll("/", ".") || "Arguments"}: {message}
            </p>
          ))}
      </div>
      <div class="run">
        <button type="submit" class="primary">
          Run
        </button>
        {shownErrors.size > 0 && !typed?.mistake && (
          <button type="button" onClick={run}>
            Run anyway
          </button>
        )}
      </div>
    </form>
  );
}

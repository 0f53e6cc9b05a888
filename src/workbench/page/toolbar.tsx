import type { VNode } from "preact";
import { useId, useState } from "preact/hooks";
import { PROFILES, type ProfileName } from "../../diagnostics/hosts/profiles.ts";
import { DEVICES, settingError } from "../../host/settings/settings.ts";
import { Segments, Select } from "./controls.tsx";
import { FaultMenu } from "./fault-menu.tsx";
import { activeTurn, chooseDisplayMode } from "./state/conversation.ts";
import { change, chooseHost, chosenDisplayMode, settings, textOnly } from "./state/settings.ts";

const LOCALES = ["en-US", "en-GB", "de-DE", "fr-FR", "es-MX", "pt-BR", "hi-IN", "ja-JP", "zh-CN", "ar-EG", "he-IL"];
const TIME_ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];
const DISPLAY_MODES = { inline: "Inline", fullscreen: "Fullscreen", pip: "Floating (pip)" };

function labelsOf<Name extends string>(table: Record<Name, { label: string }>): Record<Name, string> {
  const entries = Object.entries<{ label: string }>(table).map(([name, { label }]) => [name, label]);
  return Object.fromEntries(entries);
}

/** Free text with suggestions. It applies as soon as it is valid, and text that isn't undoes its valid beginning. */
function RegionInput({
  name,
  label,
  options,
}: {
  name: "locale" | "timeZone";
  label: string;
  options: string[];
}): VNode {
  const id = useId();
  const [typed, setTyped] = useState<{ text: string; before: string }>();
  const mistake = typed && settingError(name, typed.text.trim());

  function type(text: string): void {
    const before = typed?.before ?? settings.value[name];
    setTyped({ text, before });
    change({ [name]: settingError(name, text.trim()) ? before : text.trim() });
  }

  return (
    <div class={`control region ${name}`}>
      <label for={id}>{label}</label>
      <input
        id={id}
        list={`${id}-options`}
        spellcheck={false}
        value={typed?.text ?? settings.value[name]}
        aria-invalid={Boolean(mistake)}
        aria-describedby={`${id}-mistake`}
        onBlur={() => (!mistake || !typed?.text) && setTyped(undefined)}
        onInput={(event) => type(event.currentTarget.value)}
      />
      <p id={`${id}-mistake`} class="error-text">
        {mistake && typed.text && `${mistake} Widgets still get ${settings.value[name]}.`}
      </p>
      <datalist id={`${id}-options`}>
        {options.map((option) => (
          <option key={option} value={option} />
        ))}
      </datalist>
    </div>
  );
}

export function Toolbar(): VNode {
  const { theme, device, profile } = settings.value;
  const front = activeTurn.value?.record.value;
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" class="menu toolbar-toggle" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        Settings
      </button>
      <div class={isOpen ? "toolbar" : "toolbar is-folded"}>
        <Select<ProfileName | "text">
          label="Host"
          value={textOnly.value ? "text" : profile}
          options={{ ...labelsOf(PROFILES), text: "Text only" }}
          onChange={chooseHost}
        />
        <Segments
          label="Theme"
          value={theme}
          options={{ light: "Light", dark: "Dark" }}
          onChange={(next) => change({ theme: next })}
        />
        <Select
          label="Device"
          value={device}
          options={labelsOf(DEVICES)}
          onChange={(next) => change({ device: next })}
        />
        <Select
          label="Display"
          value={front?.displayMode ?? chosenDisplayMode.value ?? "inline"}
          options={DISPLAY_MODES}
          available={front?.displayModes ?? PROFILES[profile].displayModes}
          onChange={chooseDisplayMode}
        />
        <RegionInput name="locale" label="Locale" options={LOCALES} />
        <RegionInput name="timeZone" label="Time zone" options={TIME_ZONES} />
        <FaultMenu />
      </div>
    </>
  );
}

import type { VNode } from "preact";
import { useId, useState } from "preact/hooks";
import { PROFILES, type ProfileName } from "../../../rules/hosts/profiles.ts";
import { DEVICES, settingMistake } from "../../settings.ts";
import { Segments, Select } from "./controls.tsx";
import { FaultMenu } from "./fault-menu.tsx";
import { chooseDisplayMode, frontTurn } from "./state/conversation.ts";
import { change, chosenDisplayMode, settings, textOnly } from "./state/settings.ts";

const LOCALES = ["en-US", "en-GB", "de-DE", "fr-FR", "es-MX", "pt-BR", "hi-IN", "ja-JP", "zh-CN", "ar-EG", "he-IL"];
const TIME_ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];
const DISPLAY_MODES = { inline: "Inline", fullscreen: "Fullscreen", pip: "Floating (pip)" };

function labelsOf<Name extends string>(table: Record<Name, { label: string }>): Record<Name, string> {
  const entries = Object.entries<{ label: string }>(table).map(([name, { label }]) => [name, label]);
  return Object.fromEntries(entries);
}

/** Free text with suggestions. It applies as soon as it is valid. */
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
  const [typed, setTyped] = useState<string>();
  const mistake = typed === undefined ? undefined : settingMistake(name, typed);
  return (
    <div class={`control region ${name}`}>
      <label for={id}>{label}</label>
      <input
        id={id}
        list={`${id}-options`}
        spellcheck={false}
        value={typed ?? settings.value[name]}
        aria-invalid={Boolean(mistake)}
        title={mistake}
        onBlur={() => setTyped(undefined)}
        onInput={({ currentTarget: { value } }) => {
          setTyped(value);
          if (!settingMistake(name, value)) change({ [name]: value });
        }}
      />
      <datalist id={`${id}-options`}>
        {options.map((option) => (
          <option key={option} value={option} />
        ))}
      </datalist>
    </div>
  );
}

function chooseHost(choice: ProfileName | "text"): void {
  if (choice !== "text") change({ profile: choice });
  textOnly.value = choice === "text";
}

export function Toolbar(): VNode {
  const { theme, device, profile } = settings.value;
  const front = frontTurn.value?.record.value;
  return (
    <div class="toolbar">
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
      <Select label="Device" value={device} options={labelsOf(DEVICES)} onChange={(next) => change({ device: next })} />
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
  );
}

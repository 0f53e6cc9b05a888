import type { McpUiDisplayMode } from "@modelcontextprotocol/ext-apps";
import { batch, computed, signal } from "@preact/signals";
import { PROFILES, type ProfileName } from "../../../diagnostics/hosts/profiles.ts";
import { modelView } from "../../../host/model/model-view.ts";
import { DEFAULT_SETTINGS, type HostSettings, settingError } from "../../../host/settings/settings.ts";
import { initialParams } from "./url-state.ts";

const { locale, timeZone } = Intl.DateTimeFormat().resolvedOptions();
const theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
const defaults: HostSettings = { ...DEFAULT_SETTINGS, theme, locale, timeZone };
const names = Object.keys(defaults) as (keyof HostSettings)[];

function fromUrl(name: keyof HostSettings): unknown {
  const text = initialParams.get(name);
  const value = name === "faults" ? text?.split(",") : text;
  return text && !settingError(name, value) ? value : defaults[name];
}

export const settings = signal({ ...defaults, ...Object.fromEntries(names.map((name) => [name, fromUrl(name)])) });

/** Whether the workbench poses as a host without apps. */
export const textOnly = signal(initialParams.get("view") === "text");

/** What the chosen host gives a model. */
export const forModel = computed(() => modelView({ ...settings.value, textOnly: textOnly.value }));

/** The mode that the user picked for new widgets. Without one, each gets its own preference. */
export const chosenDisplayMode = signal<McpUiDisplayMode | undefined>(
  PROFILES.spec.displayModes.find((mode) => mode === initialParams.get("display")),
);

export function change(values: Partial<HostSettings>): void {
  settings.value = { ...settings.value, ...values };
}

/** Leaves nothing of the last host in force: neither its own faults, nor a display mode that the new one lacks. */
export function chooseHost(choice: ProfileName | "text"): void {
  const profile = choice === "text" ? defaults.profile : choice;
  batch(() => {
    change({ profile });
    textOnly.value = choice === "text";
    chosenDisplayMode.value = PROFILES[profile].displayModes.find((mode) => mode === chosenDisplayMode.value);
  });
}

/** The settings that differ from this browser's defaults. */
export function settingsUrlParams(): Record<string, string | undefined> {
  const changed = names.filter((name) => String(settings.value[name]) !== String(defaults[name]));
  return {
    ...Object.fromEntries(changed.map((name) => [name, String(settings.value[name])])),
    display: chosenDisplayMode.value,
    view: textOnly.value ? "text" : undefined,
  };
}

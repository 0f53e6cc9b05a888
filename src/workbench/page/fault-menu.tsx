import type { VNode } from "preact";
import { PROFILES } from "../../diagnostics/hosts/profiles.ts";
import { FAULTS, type Fault } from "../../host/settings/faults.ts";
import { activeFaults, profileFaults } from "../../host/settings/settings.ts";
import { change, settings } from "./state/settings.ts";

function toggle(fault: Fault): void {
  const { faults } = settings.value;
  change({ faults: faults.includes(fault) ? faults.filter((other) => other !== fault) : [...faults, fault] });
}

export function FaultMenu(): VNode {
  const active = activeFaults(settings.value);
  const profile = PROFILES[settings.value.profile];
  const builtIn = profileFaults(settings.value.profile);
  return (
    <div class="control">
      <span id="faults-label">Faults</span>
      <button
        id="faults-button"
        type="button"
        class={active.length > 0 ? "menu is-set" : "menu"}
        popovertarget="faults"
        aria-labelledby="faults-label faults-button"
      >
        {active.length > 0 ? `${active.length} on` : "None"}
      </button>
      <div id="faults" class="popover" popover="auto">
        <fieldset>
          <legend>Misbehave as real hosts were reported to</legend>
          {(Object.keys(FAULTS) as Fault[]).map((fault) => (
            <label key={fault} class="check">
              <input
                type="checkbox"
                checked={active.includes(fault)}
                disabled={builtIn.includes(fault)}
                onChange={() => toggle(fault)}
              />
              <span>
                {FAULTS[fault].label}
                <span class="hint">
                  {FAULTS[fault].effect} {builtIn.includes(fault) && `Part of the ${profile.label} profile.`}
                </span>
              </span>
            </label>
          ))}
        </fieldset>
      </div>
    </div>
  );
}

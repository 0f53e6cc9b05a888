export const CONTROLS = "button, a[href], input, select, textarea, summary";
const ROLES = ["button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "option"];
export const TAPPABLE = `:is(${CONTROLS}, ${ROLES.map((role) => `[role=${role}]`).join()}):not(:disabled, [inert] *, [aria-disabled=true])`;

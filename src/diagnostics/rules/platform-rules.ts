// Where a widget's frame differs from a page of its own, and nothing is thrown to say so.
import type { Explanation } from "../finding.ts";
import { FEATURES, type PERMISSION_FEATURES } from "../hosts/features.ts";

export type Permission = (typeof PERMISSION_FEATURES)[number];

/** What to do in place of each kind of call that no permission of the spec allows. */
const ALTERNATIVES = {
  fullscreen: 'Ask the host with app.requestDisplayMode({ mode: "fullscreen" }).',
  clipboardRead: "Let the user paste into a field, or listen for the paste event.",
  share: "Show the text to copy, or use app.openLink({ url }).",
  openFile: 'Use <input type="file">.',
  saveFile: "Offer the file with app.downloadFile({ contents }).",
  serviceWorker: "Remove it: a widget is one document, which the host caches.",
  notification: "Show the message in the widget, or use app.sendMessage().",
  signIn: "Have the server ask for sign-in, and fetch the data through a tool.",
  close: "Ask the host with app.requestTeardown().",
  device: "Do without it, or open a page of your own with app.openLink({ url }).",
};

export type Unavailable = keyof typeof ALTERNATIVES;

const MEMORY_ROUTER = "Keep the route in memory: MemoryRouter, createMemoryRouter() or createMemoryHistory().";
const ROUTERS = ["<BrowserRouter", "createBrowserRouter(", "createWebHistory(", "pushState", "replaceState"];

/** Entries of the page rules. `call` is a method as it is called, such as `writeText()`. */
export const PLATFORM_RULES = {
  "missing-permission": ({ permission, call }: { permission: Permission; call: string }): Explanation => ({
    severity: "warning",
    cause: `${call} needs permission for ${FEATURES[permission].label}, which the widget lacks.`,
    fix: `Add to the widget's settings: permissions: { ${permission}: {} }. A host may still refuse, so catch that too.`,
    sourceText: [call.replace(")", "")],
    group: permission,
  }),
  "unavailable-api": ({ what, call }: { what: Unavailable; call: string }): Explanation => ({
    severity: "warning",
    cause: `${call} doesn't work in a widget's frame.`,
    fix: ALTERNATIVES[what],
    sourceText: [call.replace(")", "")],
  }),
  "blocked-cookie": ({ name }: { name: string }): Explanation => ({
    severity: "warning",
    cause: `The browser dropped the cookie "${name}", as a widget is a third party in the host's page.`,
    fix: "Keep the value with setViewState, or on the server.",
    sourceText: ["document.cookie"],
  }),
  "refused-sprite": ({ url }: { url: string }): Explanation => ({
    cause: `A <use> points at ${url}, which browsers refuse, so it draws nothing.`,
    fix: 'Put the <symbol> in the page, and write <use href="#id">.',
    sourceText: [url, "<use"],
  }),
  "no-route": (_nothing: object): Explanation => ({
    cause: 'The router found no route for the page\'s address. In a host, a widget is never at "/".',
    fix: `${MEMORY_ROUTER} If it is there already, add the missing route.`,
    sourceText: ROUTERS,
  }),
  "path-routing": (_nothing: object): Explanation => ({
    severity: "warning",
    cause: 'The widget routes by the path of its address. In a host that is never "/", and changing it may throw.',
    fix: MEMORY_ROUTER,
    sourceText: ROUTERS,
  }),
  "leaves-page": ({ how }: { how: string }): Explanation => ({
    cause: `${how}. That ends the widget: the host has no other page for its frame.`,
    fix: "Draw the next view in the same page, or open a web address with app.openLink({ url }).",
    sourceText: ["location.reload", "location.href", "location.assign", "location.replace"],
    // A script that clicks a link is seen both ways.
    group: "leaves-page",
  }),
};

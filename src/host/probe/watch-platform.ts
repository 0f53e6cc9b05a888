// The parts of the web platform that a widget's frame lacks, and that fail quietly or with an error that is often caught.

import type { Reporter } from "../../diagnostics/rules/page-rules.ts";
import type { Permission, Unavailable } from "../../diagnostics/rules/platform-rules.ts";
import { currentStack, spyOn } from "./spy.ts";

/** Each is a method's path from `window`, and the feature of the permissions policy that could allow it. */
const UNAVAILABLE: Record<Unavailable, [path: string, feature?: string][]> = {
  fullscreen: [["Element.prototype.requestFullscreen", "fullscreen"]],
  clipboardRead: [
    ["Clipboard.prototype.read", "clipboard-read"],
    ["Clipboard.prototype.readText", "clipboard-read"],
  ],
  share: [["Navigator.prototype.share", "web-share"]],
  openFile: [["showOpenFilePicker"], ["showDirectoryPicker"]],
  saveFile: [["showSaveFilePicker"]],
  serviceWorker: [["ServiceWorkerContainer.prototype.register"]],
  notification: [["Notification.requestPermission"]],
  signIn: [
    ["CredentialsContainer.prototype.get", "publickey-credentials-get"],
    ["CredentialsContainer.prototype.create", "publickey-credentials-create"],
  ],
  close: [["close"]],
  device: [
    ["Element.prototype.requestPointerLock"],
    ["MediaDevices.prototype.getDisplayMedia", "display-capture"],
    ["WakeLock.prototype.request", "screen-wake-lock"],
    ["Navigator.prototype.requestMIDIAccess", "midi"],
    ["USB.prototype.requestDevice", "usb"],
    ["HID.prototype.requestDevice", "hid"],
    ["Serial.prototype.requestPort", "serial"],
    ["Bluetooth.prototype.requestDevice", "bluetooth"],
    ["XRSystem.prototype.requestSession", "xr-spatial-tracking"],
  ],
};

const PERMITTED: [path: string, permission: Permission][] = [
  ["Clipboard.prototype.write", "clipboardWrite"],
  ["Clipboard.prototype.writeText", "clipboardWrite"],
  ["Geolocation.prototype.getCurrentPosition", "geolocation"],
  ["Geolocation.prototype.watchPosition", "geolocation"],
  ["webkitSpeechRecognition.prototype.start", "microphone"],
];

/** Only Chromium tells a page its permissions policy. Elsewhere nothing is known to be denied. */
function isDenied(feature: string): boolean {
  const policy: { allowsFeature(feature: string): boolean } | undefined = Reflect.get(document, "featurePolicy");
  return policy?.allowsFeature(feature) === false;
}

function onCall(path: string, listener: (call: string, ...args: unknown[]) => void): void {
  const names = path.split(".");
  const method = names.pop() as string;
  type Owner = Record<string, unknown> | undefined;
  const owner = names.reduce((outer, name) => outer?.[name] as Owner, window as unknown as Owner);
  spyOn(owner, method, (_self, ...args) => listener(`${method}()`, ...args));
}

function watchPermissions(report: Reporter): void {
  function check(permission: Permission, call: string): void {
    const feature = permission === "clipboardWrite" ? "clipboard-write" : permission;
    if (isDenied(feature)) report({ kind: "missing-permission", permission, call, stack: currentStack() });
  }
  for (const [path, permission] of PERMITTED) onCall(path, (call) => check(permission, call));
  onCall("MediaDevices.prototype.getUserMedia", (call, constraints) => {
    const { video, audio }: MediaStreamConstraints = constraints ?? {};
    if (video) check("camera", call);
    if (audio) check("microphone", call);
  });
}

function watchUnavailable(report: Reporter): void {
  for (const what of Object.keys(UNAVAILABLE) as Unavailable[]) {
    for (const [path, feature] of UNAVAILABLE[what]) {
      onCall(path, (call) => {
        if (!feature || isDenied(feature)) report({ kind: "unavailable-api", what, call, stack: currentStack() });
      });
    }
  }
}

/** A cookie that the browser refuses is dropped without an error. */
function watchCookies(report: Reporter): void {
  const { get, set } = Object.getOwnPropertyDescriptor(Document.prototype, "cookie") ?? {};
  Object.defineProperty(Document.prototype, "cookie", {
    set(this: Document, cookie: unknown) {
      set?.call(this, cookie);
      const [, name] = /^\s*([^=;]+)=[^;]/.exec(String(cookie)) ?? [];
      const isRemoval = /max-age=(0|-)|expires=[^;]*19[67]\d/i.test(String(cookie));
      if (name && !isRemoval && !get?.call(this).includes(`${name}=`))
        report({ kind: "blocked-cookie", name, stack: currentStack() });
    },
  });
}

/** Browsers take a `<use>` only from the page's own origin, and raise no event for any other. */
function watchSprites(report: Reporter): void {
  function check(use: SVGUseElement): void {
    const url = use.href.baseVal;
    if (/^(data:|https?:|\/\/)/i.test(url) && !url.startsWith(`${origin}/`))
      report({ kind: "refused-sprite", url: url.startsWith("data:") ? "a data: URL" : url.replace(/#.*/, "") });
  }
  const uses = document.getElementsByTagNameNS("http://www.w3.org/2000/svg", "use");
  let isDue = false;
  new MutationObserver((changes) => {
    if (isDue || !changes.some(({ type, attributeName }) => type === "childList" || attributeName === "href")) return;
    isDue = true;
    setTimeout(() => {
      isDue = false;
      for (const use of uses) check(use as SVGUseElement);
    }, 50);
    // An attribute filter would miss xlink:href.
  }).observe(document, { subtree: true, childList: true, attributes: true });
}

export function watchPlatform(report: Reporter): void {
  watchPermissions(report);
  watchUnavailable(report);
  watchCookies(report);
  watchSprites(report);
}

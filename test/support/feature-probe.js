// A widget that finds out by trying what its host supports. Our profiles and real hosts run the same one.

const FRAME_ORIGIN = "https://frame.invalid";
const BASE_ORIGIN = "https://base.invalid";
const INSECURE_ORIGIN = "http://plain.invalid";

/** Its resource's `_meta.ui`. Nothing is ever loaded from these origins: the probe only asks whether the CSP objects. */
export const PROBE_UI = {
  csp: { frameDomains: [FRAME_ORIGIN], baseUriDomains: [BASE_ORIGIN], connectDomains: [INSECURE_ORIGIN] },
  permissions: { clipboardWrite: {}, microphone: {}, camera: {}, geolocation: {} },
};

/** What its tool answers. */
export const PROBE_RESULT = {
  content: [
    { type: "text", text: "x".repeat(160_000) },
    { type: "resource_link", name: "note", uri: "note://one" },
  ],
};

/** Runs in the widget, with a connected `app`. Gives "yes", "no" or "unannounced" for each feature. */
async function probe({ app, tool, uri, origins }) {
  const succeeds = async (attempt) => {
    try {
      const outcome = await attempt();
      return outcome !== false && !outcome?.isError;
    } catch {
      return false;
    }
  };
  const violations = [];
  document.addEventListener("securitypolicyviolation", (event) => violations.push(event));
  /** Violations are reported in order, so once one that is sure to come is here, any earlier one is too. */
  async function passesCsp(directive, attempt) {
    await succeeds(attempt);
    await new Promise((resolve) => {
      document.addEventListener(
        "securitypolicyviolation",
        (event) => event.effectiveDirective === "img-src" && resolve(),
      );
      new Image().src = `https://undeclared.invalid/${directive}.png`;
    });
    return !violations.some((event) => event.effectiveDirective === directive);
  }
  const add = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties));
  const hasFlag = (flag) => frameElement.sandbox.contains(flag);
  const capabilities = app.getHostCapabilities();
  const request = async (capability, attempt) => {
    if (!(await succeeds(attempt))) return "no";
    return capabilities[capability] ? "yes" : "unannounced";
  };
  const enters = async (mode) => {
    const isEntered = (await app.requestDisplayMode({ mode })).mode === mode;
    await app.requestDisplayMode({ mode: "inline" });
    return isEntered;
  };
  const content = [{ type: "text", text: "From the probe" }];
  const file = { type: "resource", resource: { uri: "file:///probe.txt", text: "From the probe" } };

  const found = {
    eval: await succeeds(() => new Function("return true")()),
    webAssembly: await succeeds(() => WebAssembly.compile(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]))),
    blobWorkers: await succeeds(
      () =>
        new Promise((onmessage, onerror) => {
          const script = URL.createObjectURL(new Blob(["postMessage(1)"]));
          Object.assign(new Worker(script), { onmessage, onerror });
        }),
    ),
    dataFonts: await passesCsp("font-src", () => new FontFace("probe", "url(data:font/woff2;base64,AAAA)").load()),
    frames: await passesCsp("frame-src", () => new Promise((onload) => add("iframe", { src: origins.frame, onload }))),
    insecureOrigins: await passesCsp("connect-src", () => fetch(origins.insecure)),
    baseUris: await passesCsp("base-uri", () => add("base", { href: origins.base })),
    forms: await succeeds(() => {
      let isSubmitted = false;
      const onsubmit = (event) => {
        event.preventDefault();
        isSubmitted = true;
      };
      add("form", { onsubmit }).requestSubmit();
      return isSubmitted;
    }),
    popups: await succeeds(() => window.open().close()),
    dialogs: hasFlag("allow-modals"),
    downloadLinks: hasFlag("allow-downloads"),
    toolCalls: await request("serverTools", () => app.callServerTool({ name: tool, arguments: {} })),
    resourceReads: await request("serverResources", () => app.readServerResource({ uri })),
    messages: await request("message", () => app.sendMessage({ role: "user", content })),
    modelContext: await request("updateModelContext", () => app.updateModelContext({ content })),
    downloads: await request("downloadFile", () => app.downloadFile({ contents: [file] })),
    viewState: await request("viewState", () => app.setViewState({})),
    fullscreen: await enters("fullscreen"),
    pip: await enters("pip"),
    clipboardWrite: document.featurePolicy.allowsFeature("clipboard-write"),
    microphone: document.featurePolicy.allowsFeature("microphone"),
    camera: document.featurePolicy.allowsFeature("camera"),
    geolocation: document.featurePolicy.allowsFeature("geolocation"),
    largeResults: window.results[0].content[0].text.length > 150_000,
    windowOpenai: "openai" in window,
  };
  const word = (value) => ({ true: "yes", false: "no" })[value] ?? value;
  return Object.fromEntries(Object.entries(found).map(([feature, value]) => [feature, word(value)]));
}

/** To run before `app.connect()`. The page itself must call the probe, as a debugger's code is exempt from the CSP. */
export function probeScript(tool) {
  const origins = { frame: FRAME_ORIGIN, base: BASE_ORIGIN, insecure: INSECURE_ORIGIN };
  return `window.results = [];
app.addEventListener("toolresult", (result) => results.push(result));
window.runProbe = async (uri) => {
  await new Promise((resolve) => setTimeout(resolve));
  return (${probe})({ app, uri, ...${JSON.stringify({ tool, origins })} });
};`;
}

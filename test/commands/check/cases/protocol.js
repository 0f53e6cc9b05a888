// Each case is [what it must report, a broken fixture, a near miss that must report nothing].
import { claudeDomain } from "../../../../src/runtime/helpers/claude-domain.ts";
import { MIME_TYPE, text } from "../../../host/fixture.js";
import { page, READ_ONLY, URI } from "../fixture.js";

const object = (properties, rest) => ({ type: "object", properties, ...rest });
const input = (...parts) => ({ tool: { inputSchema: object(...parts) } });
const output = (...parts) => ({
  tool: { outputSchema: object(...parts) },
  result: text("Done", { structuredContent: { n: 1 } }),
});
const connect = (...connectDomains) => ({ ui: { csp: { connectDomains } } });
const sized = (characters) => ({ result: text("x".repeat(characters)) });
const padded = (bytes) => ({ page: { body: `<!--${"x".repeat(bytes)}-->` } });
const WHOLE_RESULT = text("Hello", { structuredContent: { greeting: "Hello" } });
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";

function withClaudeDomain(suffix) {
  const ui = {};
  const onServed = (url) => {
    ui.domain = claudeDomain(url + suffix);
  };
  return { ui, onServed };
}

function fails() {
  throw new Error("The database is down");
}

const opens = (type, rest) => ({ toolUi: { entrypoints: [{ type }] }, ...rest });
const embeds = (uri) => ({ content: [{ type: "resource", resource: { uri, mimeType: "text/html", text: "<p>Hi" } }] });
const NO_WIDGET = { _meta: {} };

export const protocolCases = [
  [
    "error entrypoint",
    opens("global", input({ id: {} }, { required: ["id"] })),
    opens("global", input({ id: { type: "string" } })),
  ],
  ["warning entrypoint", opens("globl"), opens("vendor/sidebar")],
  ["warning entrypoint", { tool: { _meta: { ui: { entrypoints: [{ type: "thread" }] } } } }, opens("thread")],
  ["error meta-shape", { toolUi: { entrypoints: ["global"] } }, { toolUi: { entrypoints: [] } }],
  [
    "error unshown-page",
    { tool: NO_WIDGET, result: embeds(URI) },
    { tool: NO_WIDGET, result: embeds("file:///a.html") },
  ],
  [
    "error unshown-page",
    { tool: NO_WIDGET, result: text("Done", { _meta: { ui: { resourceUri: URI } } }) },
    { result: embeds(URI) },
  ],
  [
    "error duplicate-name",
    { tools: [{ name: "twin" }, { name: "twin" }] },
    { tools: [{ name: "twin" }, { name: "Twin" }] },
  ],
  ["error missing-widget", { toolUi: { resourceUri: "ui://fixture/widgit.html" } }, { listed: false }],
  [
    "error uri-scheme",
    { toolUi: { resourceUri: "https://example.com/widget.html" } },
    { toolUi: { resourceUri: URI } },
  ],
  [
    "warning flat-uri-key",
    { tool: { _meta: { "ui/resourceUri": URI, ui: { visibility: ["model"] } } } },
    { tool: { _meta: { "ui/resourceUri": URI, ui: { resourceUri: URI } } } },
  ],
  ...[JSON.stringify({ contents: [{ text: page() }] }), "b'<!doctype html>\\n<p>'", "dist/widget.html", ""].map(
    (html) => ["error not-html", { html }, { html: `{ Loading } ${page()}` }],
  ),
  ["warning no-ping", { pingError: "No such method" }, {}],
  ["error undeclared-capability", { capabilities: {} }, {}],
  [
    "warning undeclared-capability",
    { capabilities: { tools: {} } },
    { capabilities: { tools: {} }, tool: { _meta: {} } },
  ],
  ["warning extra-contents", { moreContents: [{ uri: `${URI}.css`, text: "" }] }, {}],
  [
    "warning listed-settings",
    { listed: { _meta: { ui: { csp: { connectDomains: ["https://example.com"] } } } } },
    { listed: { _meta: { ui: { prefersBorder: true } } } },
  ],
  ...[
    text(JSON.stringify(WHOLE_RESULT)),
    text("Done", { structuredContent: WHOLE_RESULT }),
    text("Done", { structuredContent: { result: WHOLE_RESULT } }),
  ].map((result) => [
    "error nested-result",
    { result },
    { result: text("Done", { structuredContent: { type: "paragraph", content: WHOLE_RESULT.content } }) },
  ]),
  [
    "error uri-template",
    { toolUi: { resourceUri: "ui://fixture/{id}.html" } },
    { resources: [{ name: "a", uri: "file:///{id}" }] },
  ],
  [
    "error mime-type",
    { content: { mimeType: "text/html" } },
    { resources: [{ name: "a", uri: "file:///a.html", mimeType: "text/html" }] },
  ],
  ["error mime-type", { content: { mimeType: undefined } }, { listed: { mimeType: undefined } }],
  [
    "error ui-meta-on-plain-resource",
    { resources: [{ name: "a", uri: "file:///a.txt", _meta: { ui: {} } }] },
    { resources: [{ name: "a", uri: "file:///a.txt", _meta: { "example/ui": {} } }] },
  ],
  [
    "warning mime-type",
    { tool: { _meta: {} }, content: { mimeType: "text/html+skybridge" } },
    { tool: { _meta: {} }, content: { mimeType: undefined } },
  ],
  ["error csp-on-tool", { toolUi: { csp: {} } }, { ui: { csp: {} } }],
  ["error csp-shape", { ui: { csp: { connectDomains: "https://example.com" } } }, connect()],
  ["error csp-origin", connect("example.com"), connect("https://*.example.com", "wss://example.com:8443")],
  [
    "error unknown-key",
    { ui: { csp: { connect_domains: [] } } },
    { listed: { _meta: { "openai/widgetCSP": { connect_domains: [] } } } },
  ],
  ["error unknown-visibility", { toolUi: { visibility: ["user"] } }, { toolUi: { visibility: ["model", "app"] } }],
  [
    "error display-mode",
    { ui: { availableDisplayModes: ["full"] } },
    { ui: { availableDisplayModes: ["inline", "pip"] } },
  ],
  ["error meta-shape", { ui: { permissions: { camera: true } } }, { ui: { permissions: { camera: {} } } }],
  ["error unlistable-tools", { tool: { inputSchema: { type: "string" } } }, input({})],
  [
    "warning missing-text",
    { result: { content: [], structuredContent: { n: 1 } } },
    { result: text("1", { structuredContent: { n: 1 } }) },
  ],
  [
    "error unreadable-resource",
    { readError: "ENOENT: dist/widget.html" },
    { content: { text: undefined, mimeType: MIME_TYPE, blob: btoa("<script>connect()</script>") } },
  ],
  [
    "warning missing-annotations",
    { tool: { annotations: { title: "Show" } } },
    { tool: { annotations: { readOnlyHint: false } } },
  ],
  ["warning tool-name", { tool: { name: "show contacts" } }, { tool: { name: "contacts_show-all_2" } }],
  ["warning tool-name", { tool: { name: "orders.list" } }, { tool: { name: "orders_list" } }],
  ["warning tool-name", { tool: { name: "a".repeat(65) } }, { tool: { name: "a".repeat(64) } }],
  ["warning argument-name", input({ "ids[]": { type: "string" } }), input({ "page.size": { type: "string" } })],
  [
    "warning openai-only",
    { tool: { _meta: { "openai/outputTemplate": URI } } },
    { tool: { _meta: { "openai/outputTemplate": URI, ui: { resourceUri: URI } } } },
  ],
  ["warning invalid-schema", input({ n: { type: "int" } }), input({ n: { type: "integer", format: "uint32" } })],
  [
    "error invalid-schema",
    { tool: { annotations: { readOnlyHint: false }, outputSchema: object({ n: { $ref: "#/$defs/n" } }) } },
    output({ n: { $ref: "#/$defs/n" } }, { $defs: { n: { type: "number" } } }),
  ],
  ["warning schema-dialect", output({}, { $schema: DRAFT_7 }), input({}, { $schema: DRAFT_7 })],
  ["warning unportable-schema", input({}, { anyOf: [object({})] }), input({ anyOf: { anyOf: [{ type: "string" }] } })],
  ["warning unportable-schema", input({ tags: { type: "array" } }), input({ tags: { type: "array", items: {} } })],
  ["error call-failed", { run: fails }, { run: fails, tool: { annotations: { ...READ_ONLY, readOnlyHint: false } } }],
  ["error call-failed", output({ n: { type: "string" } }), output({ n: { type: "number" } })],
  ...[
    "Output validation error: Invalid structured content for tool show",
    "books is not defined",
    "Cannot read properties of undefined (reading 'id')",
    "Error executing tool show: name 'books' is not defined",
  ].map((words) => ["error call-failed", { result: text(words, { isError: true }) }, { result: text(words) }]),
  [
    "warning call-failed",
    {
      tool: { outputSchema: object({}, { title: "Books" }) },
      result: text("Error executing tool show: 1 validation error for showArguments", { isError: true }),
    },
    {},
  ],
  ["warning call-failed", { result: text("The team Sales is not defined", { isError: true }) }, {}],
  [
    "warning call-failed",
    { result: text("No key", { isError: true }) },
    { result: text("No key", { isError: false }) },
  ],
  ["error result-size", sized(160_000), { ...sized(160_000), toolUi: { visibility: ["app"] } }],
  ["warning result-size", sized(140_000), sized(129_000)],
  [
    "warning resource-link",
    { result: { content: [{ type: "resource_link", name: "a", uri: "file:///a" }] } },
    { result: { content: [{ type: "resource_link", name: "a", uri: "file:///a" }] }, tool: { _meta: {} } },
  ],
  ["warning html-size", padded(1_200_000), padded(1_000_000)],
  ["error html-size", padded(5_100_000), padded(0)],
  [
    "error malformed-domain",
    { ui: { domain: "abc.claudemcpcontent.com" } },
    { ui: { domain: `${"a".repeat(32)}.claudemcpcontent.com` } },
  ],
  ["error malformed-domain", { ui: { domain: "https://example.com/my app" } }, withClaudeDomain("")],
  ["warning domain-mismatch", withClaudeDomain("/"), withClaudeDomain("")],
  [
    "warning domain-mismatch",
    { ui: { domain: "https://example.com" } },
    { content: { _meta: { "openai/widgetDomain": "https://example.com" } } },
  ],
  ["warning insecure-origin", connect("ws://example.com"), connect("wss://example.com")],
  ["warning loopback-origin", connect("http://localhost:5173"), connect("https://localhost.example.com")],
];

export const directoryProtocolCases = [
  [
    "error directory-auth",
    { challenge: "Bearer" },
    { challenge: 'Bearer resource_metadata="https://example.com/.well-known/oauth-protected-resource"' },
  ],
  [
    "error directory-annotations",
    { tool: { annotations: { ...READ_ONLY, title: undefined } } },
    { tool: { annotations: READ_ONLY } },
  ],
  [
    "warning directory-annotations",
    { tool: { annotations: { title: "Add", readOnlyHint: false, destructiveHint: false } } },
    { tool: { annotations: { ...READ_ONLY, readOnlyHint: false, destructiveHint: false, idempotentHint: false } } },
  ],
  [
    "warning directory-helper-tool",
    { tools: [{ name: "poll" }], page: { script: 'app.callServerTool({ name: "poll" })' } },
    {
      tools: [{ name: "poll", _meta: { ui: { visibility: ["app"] } } }],
      page: { script: 'app.callServerTool({ name: "poll" })' },
    },
  ],
];

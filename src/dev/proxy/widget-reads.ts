import { existsSync } from "node:fs";
import { join } from "node:path";
import { APP_MIME_TYPE, WIDGET_OUTPUT, widgetFile } from "../../protocol/constants.ts";
import { shortHash } from "../../support/hash.ts";
import { errorFor, type Fields, resultFor } from "../mcp/messages.ts";
import { type Answered, jsonReply, type Reply, readAnswer } from "../mcp/reply.ts";
import type { McpRequest } from "../mcp/request.ts";
import type { DevSession } from "../session.ts";
import { type Localize, localizerFor } from "./served-files.ts";

/** After the server allows a read, the same caller's polls are allowed for this long. */
const GRANT_MS = 60_000;
const MAX_GRANTS = 500;
const REFUSAL_STATUSES = [401, 403, 429];

type Content = Fields & { uri?: string; mimeType?: string; text?: string };

export interface Read {
  /** Undefined if the read failed, or returned no widget. */
  html?: string;
  /** What the client gets, with each widget's HTML put through `wrap`. */
  reply(wrap?: (html: string) => string): Reply;
}

/** A read that the server has allowed. */
interface Grant {
  at: number;
  /** What the server sent with the widget, such as its csp. */
  described: Content;
}

/** Any header may hold a credential, so callers differ by all but those that only describe the message. */
function grantKey({ path, headers, testUser }: McpRequest, uri: string): string {
  const credentials = Object.entries(headers).filter(
    ([name]) => !/^(content-|accept$|mcp-(method|name)$|cf-ray$)/.test(name),
  );
  return shortHash(JSON.stringify([uri, path, testUser, credentials.sort()]));
}

function isWidget(item: Content): item is Content & { text: string } {
  return item?.mimeType === APP_MIME_TYPE && typeof item.text === "string";
}

function readOf(answered: Answered, localize: Localize | undefined): Read {
  const { answer } = answered;
  const given = answer?.result?.contents;
  if (!answer || !Array.isArray(given)) return { reply: () => answered.reply };
  const contents = localize ? given.map(localize) : given;
  return {
    html: contents.find(isWidget)?.text,
    reply(wrap = (html) => html) {
      const wrapped = contents.map((item) => (isWidget(item) ? { ...item, text: wrap(item.text) } : item));
      return answered.with({ ...answer, result: { ...answer.result, contents: wrapped } });
    },
  };
}

/**
 * Reads of `ui://` URIs. The server is always asked, so its access rules and metadata hold. Our own runtime answers with
 * the current HTML. For any other server, the widget's file takes the place of what it returned.
 */
export class WidgetReads {
  readonly #session: DevSession;
  readonly #forward: (request: McpRequest) => Promise<Reply>;
  readonly #grants = new Map<string, Grant>();
  #hasAuth = false;

  constructor(session: DevSession, forward: (request: McpRequest) => Promise<Reply>) {
    this.#session = session;
    this.#forward = forward;
  }

  /** While a server that uses tokens is down, only callers that it has allowed get its widgets. */
  noteAuth({ headers }: McpRequest, { status }: Reply): void {
    this.#hasAuth ||= headers.authorization !== undefined || status === 401 || status === 403;
  }

  isAdmitted(request: McpRequest): boolean {
    return this.#grantOf(request) !== undefined;
  }

  async read(request: McpRequest): Promise<Read> {
    const uri = String(request.message.params?.uri);
    const answered = await readAnswer(await this.#forward(request));
    if ([401, 403].includes(answered.reply.status)) this.#grants.delete(grantKey(request, uri));
    const { isForeign, widgets, supervisor, status } = this.#session;
    const name = isForeign ? widgets.nameOf(uri) : undefined;
    if (name === undefined) {
      const read = readOf(answered, await localizerFor(this.#session, request));
      if (read.html !== undefined) this.#grant(request, {});
      return read;
    }
    const earlier = this.#grantOf(request);
    const isRefused =
      REFUSAL_STATUSES.includes(answered.reply.status) || (!supervisor.deployment && this.#hasAuth && !earlier);
    if (isRefused) return { reply: () => answered.reply };

    const given = (answered.answer?.result?.contents as Content[] | undefined)?.[0];
    if (!given && supervisor.deployment) this.#noteUnserved(uri, name, answered);
    const listed = status.resources.find((resource) => resource.uri === uri);
    const { text: _text, blob: _blob, ...described } = given ?? earlier?.described ?? { _meta: listed?._meta };
    if (supervisor.deployment || !earlier) this.#grant(request, described as Content);
    return this.#readFile(request, name, described as Content);
  }

  /**
   * As `read`, but a server that can't change the HTML is not asked again at each save, and an external server is not
   * waited for while it restarts.
   */
  async readAgain(request: McpRequest): Promise<Read> {
    const { isForeign, widgets, supervisor } = this.#session;
    if (!isForeign) await this.#session.settled();
    const isFile = isForeign || supervisor.deployment?.server.app?.passesWidgetsOn;
    const name = isFile ? widgets.nameOf(request.message.params?.uri) : undefined;
    const grant = this.#grantOf(request);
    if (name === undefined || !grant) return this.read(request);
    return this.#readFile(request, name, grant.described);
  }

  /** Before the first build, the server has nothing to serve. After it, dev's file would hide a fault from `check`. */
  #noteUnserved(uri: string, name: string, { answer }: Answered): void {
    const { project, status } = this.#session;
    const file = `${WIDGET_OUTPUT}/${widgetFile(name)}`;
    if (!answer?.error || !status.isShownByTool(uri) || !existsSync(join(project.root, file))) return;
    status.noteFinding({
      rule: "unreadable-resource",
      severity: "warning",
      subject: { kind: "resource", name: uri },
      cause: `Your server can't serve this widget by itself, as it must once it is deployed: ${answer.error.message}`,
      fix: `Register a resource with this URI that returns ${file}.`,
    });
  }

  async #readFile(request: McpRequest, name: string, described: Content): Promise<Read> {
    const { message } = request;
    const { html: text, error } = await this.#session.widgets.text(name);
    if (error) return { reply: () => jsonReply(errorFor(message, `The widget ${name} doesn't compile: ${error}`)) };
    const compiled = { mimeType: APP_MIME_TYPE, ...described, uri: message.params?.uri, text };
    const item = (await localizerFor(this.#session, request))?.(compiled) ?? compiled;
    const html = item.text;
    return {
      html,
      reply: (wrap) => jsonReply(resultFor(message, { contents: [{ ...item, text: wrap?.(html) ?? html }] })),
    };
  }

  #grantOf(request: McpRequest): Grant | undefined {
    const grant = this.#grants.get(grantKey(request, String(request.message.params?.uri)));
    const isStale = grant && performance.now() - grant.at > GRANT_MS;
    return isStale && this.#session.supervisor.deployment ? undefined : grant;
  }

  #grant(request: McpRequest, described: Content): void {
    if (this.#grants.size >= MAX_GRANTS) this.#grants.clear();
    this.#grants.set(grantKey(request, String(request.message.params?.uri)), {
      at: performance.now(),
      described,
    });
  }
}

import type {
  CreateMessageRequest,
  CreateMessageResultWithTools,
  ElicitRequest,
  ElicitResult,
  Notification,
  Progress,
  ResultTypeMap,
} from "@modelcontextprotocol/client";

/** All that a page may ask of the server. */
export const SERVER_METHODS = [
  "tools/list",
  "tools/call",
  "resources/list",
  "resources/templates/list",
  "resources/read",
  "prompts/list",
  "prompts/get",
] as const;

export type ServerMethod = (typeof SERVER_METHODS)[number];
export type Params = Record<string, unknown>;
export type Elicit = (question: ElicitRequest["params"]) => ElicitResult | Promise<ElicitResult>;
/** Answers a sampling request through a model. `withdrawn` is aborted if no answer is wanted any more. */
export type Sample = (
  request: CreateMessageRequest["params"],
  withdrawn: AbortSignal,
) => Promise<CreateMessageResultWithTools>;

export interface RequestOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Answers the server's questions, or they are declined. `withdrawn` is aborted if no answer is wanted any more. */
  onElicit?(question: ElicitRequest["params"], withdrawn: AbortSignal): ReturnType<Elicit>;
  /** Answers the server's sampling requests, on a connection that offers sampling. */
  onSample?(...asked: Parameters<Sample>): Promise<CreateMessageResultWithTools | undefined>;
  /** "widget" is a second connection like the first; "plain" is one that doesn't declare support for apps. */
  session?: "widget" | "plain";
}

/** The way to an MCP server, from Node or from a page. */
export interface Requester {
  request<Method extends ServerMethod>(
    method: Method,
    params?: Params,
    options?: RequestOptions,
  ): Promise<ResultTypeMap[Method]>;
}

/** What a server may ask during a call. */
export type ServerQuestion = ElicitRequest | CreateMessageRequest;

export interface Answer {
  result?: unknown;
  error?: { code: number; message: string };
}

/** What a page posts to the gateway. */
export type PageMessage =
  | { type: "request"; id: number; method: ServerMethod; params?: Params; session?: RequestOptions["session"] }
  | { type: "cancel"; id: number }
  | ({ type: "answer"; question: string } & Answer);

/** What the gateway streams to a page. */
export type GatewayMessage =
  | { type: "hello"; page: string }
  | { type: "reply"; id: number; result?: unknown; error?: { code: number; message: string; data?: unknown } }
  | { type: "progress"; id: number; progress: Progress }
  | ({ type: "question"; id: number; question: string } & ServerQuestion)
  | { type: "withdrawn"; question: string }
  | { type: "notification"; notification: Notification }
  | { type: "status"; status: unknown };

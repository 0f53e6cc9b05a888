import type { Access, Identity } from "../auth/settings.ts";

/** A route's second argument, which Hono calls `c.env`. It also holds what the platform gives, such as a Worker's bindings. */
export interface RouteContext {
  /**
   * The caller, by the same token and rules as at `/mcp`. It rejects with the 401 or 403 to answer, so don't catch that.
   *
   * @example
   * const { subject } = await ctx.identity({ roles: ["admin"] });
   */
  identity(access?: Access): Promise<Identity>;
}

type Answer = Response | undefined | Promise<Response | undefined>;

/** Undefined gives a 404. */
export type RouteHandler = (request: Request, ctx: RouteContext) => Answer;

/** A function, or an object with `fetch`, such as a Hono app with any bindings. */
export type Routes = RouteHandler | { fetch(request: Request, env: never, execution: never): Answer };

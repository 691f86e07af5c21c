import type { CheckerOptions } from "../types.js";

export interface HandlerOptions extends Pick<CheckerOptions, "wiki" | "contact" | "models" | "fetch"> {
  /** What callers must send as `Authorization: Bearer …`. With neither this nor `open`, every call gets 401. */
  token?: string | undefined;
  /** Lets anybody call. */
  open?: boolean | undefined;
  /** The origins whose pages may call, such as `https://example.org`, or `*` for all. The default is none. */
  origins?: readonly string[] | undefined;
  /** The seconds that a call may take, its wait included. The default is 60. */
  deadline?: number | undefined;
  /** Where the wiki's replies are shared with other handlers: a cache of the Cache API. */
  cache?: WikiCache | undefined;
}

export interface WikiCache {
  match(url: string): Promise<Response | undefined>;
  put(url: string, response: Response): Promise<void>;
}

/** For a runtime that ends a request's work when its client leaves. */
export interface RequestContext {
  waitUntil(work: Promise<unknown>): void;
}

/** It never rejects: a failure is a response. */
export type Handler = (request: Request, context?: RequestContext) => Promise<Response>;

// The Cloudflare Worker: the package's handler, with settings from the environment and the pack from static assets.
import { handlerOn } from "../pkg/dist/edge/handler.js";
import { Problem, problemResponse } from "../pkg/dist/edge/problem.js";
import bind from "../pkg/dist/edge/relaxed.js";
import type { Runtime } from "../pkg/dist/edge/runtime.js";
import type { Handler, HandlerOptions, RequestContext } from "../pkg/dist/edge/types.js";
import type { Bytes } from "../pkg/dist/engine.js";
import { DubitoError, reason } from "../pkg/dist/errors.js";
import module from "./dubito.wasm";
import { SoleInstance } from "./memory.js";

type Variable = `DUBITO_${"TOKEN" | "OPEN" | "ORIGINS" | "WIKI" | "CONTACT" | "DEADLINE"}`;

/** wrangler's `vars` may be any JSON value, and workerd gives null for a variable that is not set. */
type Environment = { [Name in Variable]?: unknown } & { ASSETS: Fetcher };

function optionsOf(environment: Environment): HandlerOptions {
  const text = (name: Variable): string | undefined => String(environment[name] ?? "").trim() || undefined;
  const [open = "false", deadline] = [text("DUBITO_OPEN"), text("DUBITO_DEADLINE")];
  if (open !== "true" && open !== "false") throw new Error('DUBITO_OPEN must be "true" or "false".');
  return {
    token: text("DUBITO_TOKEN"),
    open: open === "true",
    origins: text("DUBITO_ORIGINS")?.match(/[^\s,]+/g) ?? [],
    wiki: text("DUBITO_WIKI"),
    contact: text("DUBITO_CONTACT"),
    deadline: deadline === undefined ? undefined : Number(deadline),
    cache: caches.default,
  };
}

function runtimeOf({ ASSETS }: Environment): Runtime {
  const read = async (file: string, signal: AbortSignal): Promise<Bytes> => {
    try {
      const response = await ASSETS.fetch(`https://assets.invalid/${file}`, { signal });
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      return new Uint8Array(await response.arrayBuffer());
    } catch (thrown) {
      throw new DubitoError("pack-unavailable", `Could not load ${file} from the static assets: ${reason(thrown)}`);
    }
  };
  return {
    bind: (globals) => bind({ ...globals, WebAssembly: { Module: WebAssembly.Module, Instance: SoleInstance } }),
    module,
    pack: { manifest: (signal) => read("manifest.json", signal), download: ({ file }, signal) => read(file, signal) },
    fetch: (url, init) => fetch(url, init),
    // workerd runs a chain of `setImmediate` without looking at its sockets.
    pause: () => new Promise((resolve) => setTimeout(resolve)),
  };
}

/** Cloudflare may keep an isolate when a secret changes, and a revoked token must not live on in it. */
let current: { settings: string; handle: Handler } | undefined;

function handlerFor(environment: Environment): Handler {
  const options = optionsOf(environment);
  const settings = JSON.stringify({ ...options, cache: undefined });
  if (current?.settings !== settings) {
    current = { settings, handle: handlerOn(async () => runtimeOf(environment), options) };
  }
  return current.handle;
}

export default {
  fetch(request: Request, environment: Environment, context: RequestContext): Response | Promise<Response> {
    try {
      return handlerFor(environment)(request, context);
    } catch (thrown) {
      console.error(`dubito: ${reason(thrown)}`);
      return problemResponse(new Problem("misconfigured", "A DUBITO_ variable is wrong. The server's log says which."));
    }
  },
};

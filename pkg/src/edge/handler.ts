// Routes a request. What its head alone shows to be wrong is refused at once.
import { checkHandlerOptions, toUrl } from "../options.js";
import { Access } from "./access.js";
import { Isolate } from "./isolate.js";
import { Problem, problemResponse } from "./problem.js";
import type { Runtime } from "./runtime.js";
import type { Handler, HandlerOptions, RequestContext } from "./types.js";
import { checkHeaders, readCall, VERBS, type Verb } from "./verbs.js";

const VERB_AT = new Map(Object.keys(VERBS).map((verb) => [`/v1/${verb}`, verb as Verb]));
const HEALTH = "/health";

function serve(isolate: Isolate, verb: Verb, request: Request, context?: RequestContext): Promise<Response> {
  const call = isolate.admit(request, context);
  // A stream's call goes on after its response has been given.
  return new Promise((respond, fail) => {
    const work = async (): Promise<void> => {
      const answer = await call.step(() => readCall(verb, request, isolate.large(call)));
      const fork = await isolate.fork(call, verb === "extract");
      const { response, done } = await answer(fork, call);
      respond(response);
      await done;
    };
    call.run(work).catch(fail);
  });
}

export function handlerOn(runtime: () => Promise<Runtime>, options: HandlerOptions): Handler {
  checkHandlerOptions(options);
  if (options.wiki) toUrl("wiki", options.wiki);
  const access = new Access(options);
  let isolate: Isolate | undefined;
  const current = (): Isolate => {
    if (!isolate?.isSound()) isolate = new Isolate(runtime, options);
    return isolate;
  };

  async function route(request: Request, context?: RequestContext): Promise<Response> {
    const { pathname } = new URL(request.url);
    const verb = VERB_AT.get(pathname);
    if (!verb && pathname !== HEALTH) {
      throw new Problem("not-found", `The routes are ${[...VERB_AT.keys(), HEALTH].join(", ")}.`);
    }
    const methods = verb ? ["POST"] : ["GET", "HEAD"];
    const allow = [...methods, "OPTIONS"].join(", ");
    if (request.method === "OPTIONS") return access.preflight(request, allow);
    if (!methods.includes(request.method)) {
      return problemResponse(new Problem("method-not-allowed", `Use ${methods[0]} here.`), { Allow: allow });
    }
    if (!verb) return Response.json({ status: "ok", ...current().state });
    await access.authorize(request);
    checkHeaders(request);
    return serve(current(), verb, request, context);
  }

  return async (request, context) => {
    const response = await route(request, context).catch(problemResponse);
    response.headers.set("Cache-Control", "no-store");
    response.headers.set("X-Content-Type-Options", "nosniff");
    access.share(request, response);
    return response;
  };
}

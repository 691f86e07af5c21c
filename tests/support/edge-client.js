// A client of the HTTP API. It holds every answer against edge/openapi.json.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import Ajv from "ajv/dist/2020.js";
import { DubitoError } from "dubito";
import { TOKEN } from "./workerd.js";

export const OPENAPI = JSON.parse(readFileSync(new URL("../../edge/openapi.json", import.meta.url), "utf8"));
const ajv = new Ajv({ strict: false }).addSchema(OPENAPI, "api");

/** `place` is the way to a schema in the OpenAPI file. */
function conforming(value, ...place) {
  const validate = ajv.getSchema(`api#/${[...place, "schema"].map((key) => key.replaceAll("/", "~1")).join("/")}`);
  assert(validate, `The OpenAPI file has no ${place.join(" ")}`);
  assert(validate(value), `${JSON.stringify(value)}: ${ajv.errorsText(validate.errors)}`);
  return value;
}

const typeOf = ({ headers }) => headers.get("Content-Type");

export const success = (value, response, path, method = "post") =>
  conforming(value, "paths", path, method, "responses", "200", "content", typeOf(response));

/** The details of a response that must be a problem. */
export async function problemOf(response) {
  const problem = conforming(await response.json(), "components", "responses", "Problem", "content", typeOf(response));
  assert.equal(problem.status, response.status);
  assert.equal(
    response.headers.get("Retry-After"),
    [429, 503].includes(problem.status) ? `${problem.retryAfter}` : null,
  );
  return problem;
}

const toError = ({ code, detail, retryAfter }) => new DubitoError(code, detail, { retryAfter });

export const HEADERS = { Authorization: `Bearer ${TOKEN}`, "Content-Type": "application/json" };

/** A `Checker` over `fetch(path, init)`. */
export function clientOf(fetch) {
  async function post(path, { signal, ...body }) {
    const response = await fetch(path, { method: "POST", headers: HEADERS, body: JSON.stringify(body), signal });
    if (!response.ok) throw toError(await problemOf(response));
    conforming(JSON.parse(JSON.stringify(body)), "paths", path, "post", "requestBody", "content", "application/json");
    return response;
  }
  const typed = (error, signal) => (signal?.aborted ? new DubitoError("aborted", "The call was cancelled.") : error);
  async function ask(path, body) {
    try {
      const response = await post(path, body);
      return success(await response.json(), response, path);
    } catch (error) {
      throw typed(error, body.signal);
    }
  }
  return {
    verify: (claim, options) => ask("/v1/verify", { claim, ...options }),
    extract: (text, options) => ask("/v1/extract", { text, ...options }),
    compare: (text, hypothesis, options) => ask("/v1/compare", { text, hypothesis, ...options }),
    conflicts: (posts, options) => ask("/v1/conflicts", { posts, ...options }),
    async *check(text, options) {
      let input;
      try {
        const response = await post("/v1/check", { text, ...options });
        input = Readable.fromWeb(response.body).on("error", () => {});
        for await (const json of createInterface({ input })) {
          options?.signal?.throwIfAborted();
          const line = success(JSON.parse(json), response, "/v1/check");
          if (line.done) return;
          if (line.problem) throw toError(line.problem);
          yield line;
        }
        throw new Error("The stream was cut.");
      } catch (error) {
        throw typed(error, options?.signal);
      } finally {
        input?.destroy();
      }
    },
  };
}

/** Adds a checker's calls to a worker of `startEdge`, and the means to call it badly. */
export function withClient(edge) {
  return Object.assign(edge, clientOf(edge.fetch), {
    post: (verb, body, headers = HEADERS) =>
      edge.fetch(`/v1/${verb}`, { method: "POST", headers, body, duplex: "half" }),
    async health() {
      const response = await edge.fetch("/health");
      return success(await response.json(), response, "/health", "get");
    },
    /** Starts a call, and gives the function that resets its connection. workerd notices a mere close only when it writes. */
    begin(verb, body) {
      const sent = request(`${edge.origin}/v1/${verb}`, { method: "POST", headers: HEADERS, agent: false });
      sent.on("error", () => {}).on("response", (response) => response.on("error", () => {}));
      sent.end(JSON.stringify(body));
      return () => sent.socket.destroyed || sent.socket.resetAndDestroy();
    },
  });
}

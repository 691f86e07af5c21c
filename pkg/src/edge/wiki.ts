// An isolate's requests to the wiki: few at once, few for each call, and none that the shared cache can answer.
import { isWikipedia } from "../credit.js";
import type { Bytes, WikiRequest, WikiResponse } from "../engine.js";
import { type Fetch, requestWiki } from "../network.js";
import { readSparingly, release } from "./bytes.js";
import type { Call } from "./call.js";
import { Gate } from "./gate.js";
import { Problem } from "./problem.js";
import type { HandlerOptions } from "./types.js";

/** Wikimedia's limit. */
const AT_ONCE = 3;
/** Of the 200 that Wikimedia allows in a minute. */
const MOST_FOR_A_CALL = 60;
const CACHE_SECONDS = 3600;
/** Parsing a longer reply, to see that it is sound, would take memory that an isolate does not have. */
const LARGEST_CACHED_BYTES = 1 << 20;
/** Past this length, replies are read one at a time. */
const LONG_BYTES = 256 << 10;
/** Half of the package's limit, because Rust needs over three times a page's length to read it. */
const LARGEST_BYTES = 2 << 20;

/** The API reports its own errors with status 200, and so may a proxy. */
function isSound({ status, body }: WikiResponse): boolean {
  if (status !== 200 || body.length > LARGEST_CACHED_BYTES) return false;
  try {
    const reply = JSON.parse(new TextDecoder().decode(body));
    return !reply.error && ["query", "parse", "batchcomplete"].some((key) => key in reply);
  } catch {
    return false;
  }
}

/** Rust copies the body when it asks for it. */
const readOnce = ({ body, ...rest }: WikiResponse): WikiResponse => ({
  ...rest,
  get body() {
    queueMicrotask(() => release(body));
    return body;
  },
});

export class WikiAccess {
  readonly #options: HandlerOptions;
  readonly #fetch: Fetch;
  readonly #connections = new Gate(AT_ONCE);
  readonly #longReplies = new Gate(1);

  constructor(options: HandlerOptions, fetch: Fetch) {
    this.#options = options;
    this.#fetch = fetch;
  }

  /** `signal` must fire when the request is done. A cache that fails is only a cache that is empty. */
  async request(request: WikiRequest, call: Call, signal: AbortSignal): Promise<WikiResponse> {
    const body = await this.#cached(request, signal).catch(() => undefined);
    if (body) return readOnce({ status: 200, retryAfter: undefined, body, cached: true });
    const refusal = this.#refusal(request, call);
    if (refusal) {
      // To Rust, a failed request is a failed connection, and worth another try.
      call.stop(refusal);
      throw refusal;
    }
    await this.#connections.enter(signal);
    const response = await requestWiki(this.#fetch, request, signal, (reply) => this.#read(reply, request, signal));
    await this.#keep(request, response).catch(() => {});
    return readOnce(response);
  }

  async #read(response: Response, { limit }: WikiRequest, signal: AbortSignal): Promise<Bytes> {
    const large = { bytes: LONG_BYTES, enter: () => this.#longReplies.enter(signal) };
    const body = await readSparingly(response, LARGEST_BYTES, large);
    if (body.length <= LARGEST_BYTES) return body;
    release(body);
    // Rust goes by the length alone, and then asks for the page's first section.
    return new Uint8Array(limit + 1);
  }

  #refusal(request: WikiRequest, call: Call): Problem | undefined {
    if (!this.#options.contact && isWikipedia(request)) {
      return new Problem("misconfigured", "Wikipedia wants a server's contact. Set DUBITO_CONTACT, or `contact`.");
    }
    if (++call.wikiRequests <= MOST_FOR_A_CALL) return undefined;
    return new Problem("too-many-wiki-requests", `A call may make ${MOST_FOR_A_CALL} requests to the wiki.`, 20);
  }

  async #cached(request: WikiRequest, signal: AbortSignal): Promise<Bytes | undefined> {
    const response = await this.#options.cache?.match(request.url);
    return response && this.#read(response, request, signal);
  }

  async #keep({ url }: WikiRequest, response: WikiResponse): Promise<void> {
    const { cache } = this.#options;
    if (!cache || !isSound(response)) return;
    const headers = { "Content-Type": "application/json", "Cache-Control": `max-age=${CACHE_SECONDS}` };
    await cache.put(url, new Response(response.body as Bytes, { headers }));
  }
}

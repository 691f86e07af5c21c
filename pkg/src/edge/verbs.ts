// The package's calls, from a JSON body to a response.
import { checkFields, copyTexts, isObject } from "../options.js";
import type { CheckOptions, CompareOptions, ExtractOptions, VerifyOptions } from "../types.js";
import { type Large, readSparingly, release } from "./bytes.js";
import type { Call } from "./call.js";
import type { Fork } from "./fork.js";
import { linesResponse } from "./lines.js";
import { Problem } from "./problem.js";

/** Room for the package's longest evidence. */
const LARGEST_BODY_BYTES = 256 << 10;
/** Many more would pass the deadline, and each takes most of a kilobyte of wasm memory however short it is. */
const MOST_POSTS = 2000;
/** Its parser can take a hundred bytes of wasm memory for a character. */
const LONGEST_MARKDOWN = 50_000;

function limit(count: number, most: number, items: string): void {
  if (count > most) throw new Problem("input-too-large", `There are ${count} ${items}, and the limit is ${most}.`);
}

/** `done` settles when the response has been written to its end. */
type Answer = (fork: Fork, call: Call) => Promise<{ response: Response; done?: Promise<void> }>;

const json = (result: unknown) => ({ response: Response.json(result) });

/** Each checks the body's types at once, and gives the work that has to wait for the models. */
export const VERBS = {
  verify({ claim, ...options }: { claim: string } & VerifyOptions): Answer {
    checkFields("verify", { claim }, options);
    const query = { claim, topic: options.topic, evidence: copyTexts(options.evidence), explain: !!options.explain };
    // The caller's own string: on its way into Rust, a lone surrogate became U+FFFD.
    return async (fork) => json({ ...(await fork.ask("verify", query)), claim });
  },

  check({ text, ...options }: { text: string } & CheckOptions): Answer {
    checkFields("check", { text }, options);
    const { topic, format = "text", within, explain = false } = options;
    if (format === "markdown") limit(text.length, LONGEST_MARKDOWN, "characters of Markdown");
    const query = { text, topic, format, explain, from: within?.start ?? 0, to: within?.end };
    return async (fork, call) => linesResponse(await fork.check(query), call);
  },

  extract({ text, ...options }: { text: string } & ExtractOptions): Answer {
    checkFields("extract", { text }, options);
    return async (fork) => json(await fork.ask("extract", { text, ...options }));
  },

  compare({ text, hypothesis, ...options }: { text: string; hypothesis: string } & CompareOptions): Answer {
    checkFields("compare", { text, hypothesis }, options);
    return async (fork) => json(await fork.ask("compare", { text, hypothesis, posts: options.posts ?? false }));
  },

  conflicts({ posts, ...options }: { posts: string[] }): Answer {
    checkFields("conflicts", { posts }, options);
    limit(posts.length, MOST_POSTS, "posts");
    return async (fork) => {
      const found = await fork.ask("conflicts", { posts });
      return json(found.map(({ a, b, score }) => ({ a, b, posts: [posts[a], posts[b]], score })));
    };
  },
};

export type Verb = keyof typeof VERBS;

const tooLarge = (): Problem =>
  new Problem("input-too-large", `The body is too large: the limit is ${LARGEST_BODY_BYTES} bytes.`);

/** Refuses what the headers alone show to be wrong. */
export function checkHeaders({ headers }: Request): void {
  if (!/^application\/json\s*(;|$)/i.test(headers.get("Content-Type") ?? "") || headers.has("Content-Encoding")) {
    throw new Problem("unsupported-media-type", "Send uncompressed JSON, with `Content-Type: application/json`.");
  }
  if (Number(headers.get("Content-Length")) > LARGEST_BODY_BYTES) throw tooLarge();
}

function parse(bytes: Uint8Array): unknown {
  try {
    // The decoder drops a byte order mark.
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch {
    throw new Problem("invalid-input", "The body is not JSON in UTF-8.");
  }
}

export async function readCall(verb: Verb, request: Request, large: Large): Promise<Answer> {
  const bytes = await readSparingly(request, LARGEST_BODY_BYTES, large).catch(() => {
    throw new Problem("invalid-input", "The body was cut short.");
  });
  if (bytes.length > LARGEST_BODY_BYTES) throw tooLarge();
  const body = parse(bytes);
  release(bytes);
  if (!isObject(body)) throw new Problem("invalid-input", "The body must be a JSON object.");
  return VERBS[verb](body as never);
}

// Who may call: the bearer token, and the origins whose pages may read the answers.
import { DubitoError } from "../errors.js";
import { toUrl } from "../options.js";
import { Problem } from "./problem.js";
import type { HandlerOptions } from "./types.js";

const digest = async (text: string): Promise<Uint8Array> =>
  new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text)));

/** Its time tells nothing of the secret: hashes have one length, and all their bytes are compared. */
async function isSame(given: string, secret: string): Promise<boolean> {
  const [one, other] = await Promise.all([digest(given), digest(secret)]);
  return one.reduce((difference, byte, index) => difference | (byte ^ (other[index] as number)), 0) === 0;
}

/** As a browser spells it in `Origin`. */
function toOrigin(text: string): string {
  if (text === "*") return text;
  const { origin, href } = toUrl("origins", text);
  if (href === `${origin}/` && !text.includes("*")) return origin;
  throw new DubitoError("invalid-option", `\`origins\` takes "*" or the like of https://example.org, and not ${text}.`);
}

export class Access {
  readonly #token: string;
  readonly #isOpen: boolean;
  readonly #origins: string[];

  constructor({ token = "", open = false, origins = [] }: HandlerOptions) {
    this.#token = token.trim();
    this.#isOpen = open;
    this.#origins = origins.map(toOrigin);
    if (this.#token && open) throw new DubitoError("invalid-option", "Give `token` or `open`, not both.");
    if (/[^!-~]/.test(this.#token)) throw new DubitoError("invalid-option", "`token` must be ASCII, with no spaces.");
  }

  async authorize({ headers }: Request): Promise<void> {
    if (this.#isOpen) return;
    if (!this.#token) throw new Problem("unauthorized", "This server is closed: its operator has set no token.");
    const given = /^Bearer +(\S+)$/i.exec(headers.get("Authorization") ?? "")?.[1] ?? "";
    if (await isSame(given, this.#token)) return;
    throw new Problem("unauthorized", "Send this server's token as `Authorization: Bearer TOKEN`.");
  }

  /** A page cannot post JSON without asking first, so refusing here keeps other origins' calls from running at all. */
  preflight(request: Request, allow: string): Response {
    if (request.headers.has("Origin") && !this.#allowedOrigin(request)) {
      throw new Problem("origin-not-allowed", "Pages of this origin may not call this server.");
    }
    const headers = {
      Allow: allow,
      "Access-Control-Allow-Methods": allow,
      "Access-Control-Allow-Headers": "Authorization, Content-Type",
      "Access-Control-Max-Age": "7200",
    };
    return new Response(null, { status: 204, headers });
  }

  /** Lets a page of a listed origin read the response. */
  share(request: Request, { headers }: Response): void {
    headers.set("Vary", "Origin");
    const origin = this.#allowedOrigin(request);
    if (!origin) return;
    headers.set("Access-Control-Allow-Origin", origin);
    headers.set("Access-Control-Expose-Headers", "Retry-After");
  }

  #allowedOrigin({ headers }: Request): string | undefined {
    return this.#origins.find((origin) => origin === "*" || origin === headers.get("Origin"));
  }
}

import { chooseBuilds } from "./device.js";
import type { Build } from "./engine.js";
import { DubitoError, type ErrorCode, unlessAborted } from "./errors.js";
import { checkCheckerOptions, checkVerifyArguments, copyTexts, toUrl } from "./options.js";
import { PackStore } from "./pack-store.js";
import { currentPlatform } from "./platform.js";
import { Session, type Surroundings } from "./session.js";
import type { Checker, CheckerOptions, Device, Result, VerifyOptions } from "./types.js";

/** Failures that another build of the engine may not have. */
const BUILD_FAILURES: ErrorCode[] = ["engine-unavailable", "device-unavailable", "device-failed"];

/** Keeps a session alive: one that crashed is replaced at the next call, and a failed GPU by the CPU at once. */
class SessionChecker implements Checker {
  readonly #surroundings: Surroundings;
  readonly #fallback: Build | undefined;
  #build: Build;
  #session: Session | undefined;
  #disposal: DubitoError | undefined;

  constructor(surroundings: Surroundings, first: Build, fallback: Build | undefined) {
    this.#surroundings = surroundings;
    this.#build = first;
    this.#fallback = fallback;
  }

  get device(): Device {
    return this.#build === "webgpu" ? "webgpu" : "cpu";
  }

  async verify(claim: string, options: VerifyOptions = {}): Promise<Result> {
    checkVerifyArguments(claim, options);
    const { topic, evidence, explain = false, signal } = options;
    const query = { claim, topic, evidence: copyTexts(evidence), explain };
    const result = await unlessAborted(signal, () =>
      this.withSession((session) => session.call("verify", query, signal)),
    );
    // The caller's own string: on its way into Rust, a lone surrogate became U+FFFD.
    return { ...result, claim };
  }

  dispose(): void {
    this.#disposal ??= new DubitoError("disposed", "The checker has been disposed of.");
    this.#session?.close(this.#disposal);
  }

  async withSession<T>(work: (session: Session) => Promise<T>): Promise<T> {
    if (this.#disposal) throw this.#disposal;
    if (!this.#session || this.#session.closed) this.#session = new Session(this.#build, this.#surroundings);
    const session = this.#session;
    try {
      await session.ready;
      return await work(session);
    } catch (error) {
      if (!(error instanceof DubitoError && BUILD_FAILURES.includes(error.code))) throw error;
      session.close(error);
      if (!this.#fallback || session.build === this.#fallback) throw error;
      this.#build = this.#fallback;
      return this.withSession(work);
    }
  }
}

export async function surroundingsFor(options: CheckerOptions): Promise<Surroundings> {
  const platform = await currentPlatform();
  const { wiki, pages, contact, quality = "fast", onProgress } = options;
  const fetch = options.fetch ?? ((url, init) => globalThis.fetch(url, init));
  const models = options.models ? platform.locate("models", options.models) : new URL("models", import.meta.url);
  const folder = new URL(`${models.pathname.replace(/\/$/, "")}/${quality}/`, models);
  const settings = {
    wiki: wiki && toUrl("wiki", wiki).href,
    pages: copyTexts(pages),
    contact,
    inBrowser: platform.inBrowser,
  };
  return { platform, settings, fetch, store: new PackStore(folder, platform, fetch, onProgress) };
}

/** Loads the models, in a worker. Rejects with a `DubitoError`. */
export async function createChecker(options: CheckerOptions = {}): Promise<Checker> {
  checkCheckerOptions(options);
  const surroundings = await surroundingsFor(options);
  const { first, fallback } = await unlessAborted(options.signal, () => chooseBuilds(options.device ?? "auto"));
  const checker = new SessionChecker(surroundings, first, fallback);
  try {
    await unlessAborted(options.signal, () => checker.withSession(async () => {}));
  } catch (error) {
    checker.dispose();
    throw error;
  }
  return checker;
}

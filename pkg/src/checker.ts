import { chooseBuilds } from "./device.js";
import type { Build, Calls } from "./engine.js";
import { DubitoError, type ErrorCode, reason, unlessAborted } from "./errors.js";
import { checkArguments, checkCheckerOptions, copyTexts, toUrl } from "./options.js";
import { type PackFiles, PackStore } from "./pack-store.js";
import { currentPlatform, type Platform, packageFolder } from "./platform.js";
import { Session, type Surroundings } from "./session.js";
import type {
  Checker,
  CheckerOptions,
  CheckOptions,
  CompareOptions,
  Comparison,
  Conflict,
  Device,
  ExtractOptions,
  ExtractPageOptions,
  Fact,
  Finding,
  PageFacts,
  Result,
  VerifyOptions,
} from "./types.js";

/** Failures that another build of the engine may not have. */
const BUILD_FAILURES: ErrorCode[] = ["engine-unavailable", "device-unavailable", "device-failed"];

/** From these sizes, a text or a feed takes longer than another worker takes to start. */
const LONG_TEXT = 1000;
const LONG_FEED = 8;

/** Keeps a session alive: one that crashed is replaced at the next call, and a failed GPU by the CPU at once. */
class SessionChecker implements Checker {
  readonly #surroundings: Surroundings;
  readonly #fallback: Build | undefined;
  #build: Build;
  #session: Session | undefined;
  #disposal: DubitoError | undefined;
  #checks = 0;

  constructor(surroundings: Surroundings, first: Build, fallback: Build | undefined) {
    this.#surroundings = surroundings;
    this.#build = first;
    this.#fallback = fallback;
  }

  get device(): Device {
    return this.#build === "webgpu" ? "webgpu" : "cpu";
  }

  async verify(claim: string, options: VerifyOptions = {}): Promise<Result> {
    checkArguments("verify", { claim }, options);
    const { topic, evidence, explain = false, signal } = options;
    const result = await this.#call("verify", { claim, topic, evidence: copyTexts(evidence), explain }, signal);
    // The caller's own string: on its way into Rust, a lone surrogate became U+FFFD.
    return { ...result, claim };
  }

  async *check(text: string, options: CheckOptions = {}): AsyncGenerator<Finding, void, undefined> {
    checkArguments("check", { text }, options);
    const { topic, format = "text", within, explain = false, signal } = options;
    const [id, query] = [this.#checks++, { text, topic, format, explain, from: within?.start ?? 0, to: within?.end }];
    let opened: Session | undefined;
    const next = async (session: Session): Promise<Finding | undefined> => {
      // The session that replaces a failed one goes on where that stopped.
      if (session !== opened && !signal?.aborted) {
        opened = session;
        await session.call("open", { id, query });
      }
      if (Math.min(query.to ?? text.length, text.length) - query.from >= LONG_TEXT) session.getHelp();
      return session.call("next", id, signal);
    };
    const close = (): void => void opened?.call("close", id).catch(() => {});
    signal?.addEventListener("abort", close);
    try {
      for (;;) {
        const finding = await unlessAborted(signal, () => this.withSession(next));
        if (!finding) return;
        query.from = finding.end;
        yield finding;
      }
    } finally {
      signal?.removeEventListener("abort", close);
      close();
    }
  }

  async extract(text: string, options: ExtractOptions = {}): Promise<Fact[]> {
    checkArguments("extract", { text }, options);
    const { subject, properties, signal } = options;
    return this.#call("extract", { text, subject, properties: properties && [...properties] }, signal);
  }

  async extractPage(title: string, options: ExtractPageOptions = {}): Promise<PageFacts> {
    checkArguments("extractPage", { title }, options);
    const { properties, audit = false, signal } = options;
    return this.#call("extractPage", { title, properties: properties && [...properties], audit }, signal);
  }

  async compare(text: string, hypothesis: string, options: CompareOptions = {}): Promise<Comparison> {
    checkArguments("compare", { text, hypothesis }, options);
    return this.#call("compare", { text, hypothesis, posts: options.posts ?? false }, options.signal);
  }

  async conflicts(given: readonly string[], options: { signal?: AbortSignal | undefined } = {}): Promise<Conflict[]> {
    checkArguments("conflicts", { posts: given }, options);
    const posts = [...given];
    const found = await this.#call("conflicts", { posts }, options.signal, posts.length >= LONG_FEED);
    return found.map(({ a, b, score }) => ({ a, b, posts: [posts[a] as string, posts[b] as string], score }));
  }

  #call<Name extends keyof Calls>(
    name: Name,
    query: Calls[Name][0],
    signal?: AbortSignal,
    isLong = false,
  ): Promise<Calls[Name][1]> {
    const call = (session: Session): Promise<Calls[Name][1]> => {
      if (isLong) session.getHelp();
      return session.call(name, query as never, signal) as Promise<Calls[Name][1]>;
    };
    return unlessAborted(signal, () => this.withSession(call));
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

const GET_ACCURATE =
  'The accurate pack is a package of its own. Install dubito-accurate, and in a page add `import "dubito-accurate"`.';

/** The module that scripts/pack-module.js writes for a pack lists its files here, when it is imported. */
const imported = (quality: string): PackFiles | undefined =>
  Reflect.get(globalThis, Symbol.for(`dubito.pack.${quality}`));

/** The caller's folder of packs, or else a pack that was imported, or else the package's own folder. */
async function findPack({ models, quality = "fast" }: CheckerOptions, platform: Platform): Promise<URL | PackFiles> {
  if (models) {
    const folder = platform.locate("models", models);
    return new URL(`${folder.pathname.replace(/\/$/, "")}/${quality}/`, folder);
  }
  const home = packageFolder();
  if (quality === "accurate") await platform.importOptional?.("dubito-accurate");
  else if (!home) {
    await import("./models/fast.js").catch((thrown: unknown) => {
      throw new DubitoError("pack-unavailable", `Could not load the model pack's list of files: ${reason(thrown)}`);
    });
  }
  const pack = imported(quality) ?? (home && new URL(`models/${quality}/`, home));
  if (!pack) throw new DubitoError("pack-unavailable", GET_ACCURATE);
  return pack;
}

/** @internal */
export async function surroundingsFor(options: CheckerOptions): Promise<Surroundings> {
  const platform = await currentPlatform();
  const { wiki, pages, contact, quality, models, workers, onProgress } = options;
  const fetch = options.fetch ?? ((url, init) => globalThis.fetch(url, init));
  const pack = await findPack(options, platform);
  const advice = quality === "accurate" && !models && pack instanceof URL ? GET_ACCURATE : undefined;
  const settings = {
    wiki: wiki && toUrl("wiki", wiki).href,
    pages: copyTexts(pages),
    contact,
    inBrowser: platform.inBrowser,
  };
  return { platform, settings, fetch, workers, store: new PackStore(pack, platform, fetch, onProgress, advice) };
}

/** Loads the models, in a worker. Rejects with a `DubitoError`. */
export async function createChecker(options: CheckerOptions = {}): Promise<Checker> {
  checkCheckerOptions(options);
  const surroundings = await unlessAborted(options.signal, () => surroundingsFor(options));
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

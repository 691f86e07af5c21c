// What an isolate's requests share: the models, and the line for them.
import type { Engine } from "../engine.js";
import { toPlain } from "../errors.js";
import { toUrl } from "../options.js";
import type { Large } from "./bytes.js";
import { Call } from "./call.js";
import { Fork } from "./fork.js";
import { Gate } from "./gate.js";
import { Instance } from "./instance.js";
import { Problem } from "./problem.js";
import type { Runtime } from "./runtime.js";
import type { HandlerOptions, RequestContext } from "./types.js";
import { WikiAccess } from "./wiki.js";

/** There is one thread, so more would only hold more memory. These keep it busy while some wait for the wiki. */
const RUNNING = 8;
/** A large body takes megabytes, and many seconds. The other places stay free for small calls. */
const LARGE = { bytes: 16 << 10, running: 2 };
const ADMITTED = 32;
const DEADLINE_SECONDS = 60;
/** Cloudflare lets work go on for 30 s after its client has left. */
const LOAD_SECONDS = 25;
/** A call that is this far past its deadline was cut off by the runtime, perhaps in the middle of the wasm. */
const LOST_AFTER_MILLISECONDS = 30_000;

export class Isolate {
  readonly #runtime: () => Promise<Runtime>;
  readonly #options: HandlerOptions;
  readonly #calls = new Set<Call>();
  readonly #running = new Gate(RUNNING);
  readonly #runningLarge = new Gate(LARGE.running);
  readonly #loading = new Gate(1);
  readonly #loadingExtractor = new Gate(1);
  #instance: Instance | undefined;
  #engine: Engine | undefined;
  #load: Call | undefined;
  #loadFailure: unknown;
  #hasExtractor = false;
  #isBroken = false;

  constructor(runtime: () => Promise<Runtime>, options: HandlerOptions) {
    this.#runtime = runtime;
    this.#options = options;
  }

  get state(): { loaded: boolean; calls: number } {
    return { loaded: this.#engine !== undefined, calls: this.#calls.size };
  }

  /** Whether it can still be used. */
  isSound(): boolean {
    const isLost = ({ due }: Call): boolean => Date.now() > due + LOST_AFTER_MILLISECONDS;
    if (this.#everyCall().some(isLost)) this.#break("a call was cut off");
    return !this.#isBroken;
  }

  /** The call must be run. */
  admit({ signal }: Request, context: RequestContext | undefined): Call {
    if (this.#calls.size >= ADMITTED) throw new Problem("busy", "Too many calls are waiting.", 2);
    const { deadline = DEADLINE_SECONDS } = this.#options;
    const call = new Call(deadline, new Problem("deadline-passed", `A call may take ${deadline} s.`), context);
    const leave = (): void => call.stop(new Problem("aborted", "The client has left."));
    if (signal.aborted) leave();
    signal.addEventListener("abort", leave);
    this.#calls.add(call);
    call.signal.addEventListener("abort", () => {
      this.#calls.delete(call);
      signal.removeEventListener("abort", leave);
    });
    return call;
  }

  /** The line in which a call waits before the rest of a large body is read. */
  large(call: Call): Large {
    return { bytes: LARGE.bytes, enter: () => this.#runningLarge.enter(call.signal) };
  }

  /** Waits for the call's place, and for the models. */
  async fork(call: Call, needsExtractor: boolean): Promise<Fork> {
    await this.#running.enter(call.signal);
    if (!this.#engine) {
      if (this.#loading.isEmpty) this.#startLoading(call.context);
      await call.step((signal) => this.#loading.enter(signal));
    }
    const [instance, engine] = [this.#instance, this.#engine];
    if (!instance || !engine) throw this.#loadFailure;
    const fork = await instance.run(call, () => new Fork(instance, engine, call));
    if (needsExtractor && !this.#hasExtractor) await this.#loadExtractor(call, fork);
    return fork;
  }

  /** It is a call of its own, so that it outlives a client that leaves. If it fails, a later request starts another. */
  #startLoading(context: RequestContext | undefined): void {
    const late = new Problem("pack-unavailable", `The models did not load within ${LOAD_SECONDS} s.`);
    const load = new Call(LOAD_SECONDS, late, context);
    this.#load = load;
    void load.run(async () => {
      try {
        await this.#loading.enter(load.signal);
        this.#engine = await this.#create(load);
      } catch (thrown) {
        const { code, message } = thrown instanceof Problem ? thrown : toPlain(thrown);
        console.error(`dubito: the models did not load: ${message}`);
        this.#loadFailure = new Problem(code === "invalid-option" ? "misconfigured" : code, message);
      }
      this.#load = undefined;
    });
  }

  async #create(load: Call): Promise<Engine> {
    const { wiki, contact } = this.#options;
    if (!this.#instance) {
      const runtime = await load.step(this.#runtime);
      const access = new WikiAccess(this.#options, runtime.fetch);
      this.#instance = new Instance(runtime, access, () => this.#break("the engine crashed"));
    }
    const settings = { wiki: wiki && toUrl("wiki", wiki).href, pages: undefined, contact, inBrowser: false };
    return this.#instance.load(load, settings);
  }

  /** Two forks that both wanted the extractor would wait on each other in Rust, across requests. */
  #loadExtractor(call: Call, fork: Fork): Promise<void> {
    return call.step(async (signal) => {
      await this.#loadingExtractor.enter(signal);
      if (!this.#hasExtractor) await fork.ask("extract", { text: "Ice is cold.", properties: ["colour"] });
      this.#hasExtractor = true;
    });
  }

  #everyCall(): Call[] {
    return this.#load ? [...this.#calls, this.#load] : [...this.#calls];
  }

  #break(why: string): void {
    if (this.#isBroken) return;
    this.#isBroken = true;
    console.error(`dubito: ${why}, so the models will load anew`);
    const problem = new Problem("internal", `The call failed because ${why}. The next one starts a new engine.`);
    for (const call of this.#everyCall()) call.stop(problem);
    this.#instance = this.#engine = undefined;
  }
}

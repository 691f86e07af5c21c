// One instance of the wasm, which all of an isolate's calls share.
//
// Rust runs for one call in each task of the event loop: whatever resumes it first takes a turn. So the host knows whose
// request it is making, and new requests are heard between any two batches of the models.
import type { Bytes, Engine, Entry, Host, Settings } from "../engine.js";
import { toPlain } from "../errors.js";
import { release } from "./bytes.js";
import type { Call } from "./call.js";
import { Gate } from "./gate.js";
import type { Exports, Runtime } from "./runtime.js";
import type { WikiAccess } from "./wiki.js";

/** A panic's message may quote the text that caused it, so only its place is logged. */
function logPanic(message: string): void {
  console.error(`dubito: the engine panicked at ${/^panicked at (\S+:\d+)/.exec(message)?.[1] ?? "an unknown place"}`);
}

export class Instance {
  readonly #runtime: Runtime;
  readonly #wiki: WikiAccess;
  readonly #onTrap: () => void;
  readonly #bindings: ReturnType<Runtime["bind"]>;
  readonly #exports: Exports;
  readonly #turns = new Gate(1);
  #current!: Call;
  #hasTrapped = false;

  /** `onTrap` must stop every call, since none of their promises will settle. */
  constructor(runtime: Runtime, wiki: WikiAccess, onTrap: () => void) {
    this.#runtime = runtime;
    this.#wiki = wiki;
    this.#onTrap = onTrap;
    const guard = this.guard.bind(this);
    this.#bindings = runtime.bind({
      // Rust's tasks run as microtasks, where a trap would go uncaught.
      queueMicrotask: (task) => queueMicrotask(() => guard(task)),
      FinalizationRegistry: class extends FinalizationRegistry<unknown> {
        constructor(cleanUp: (held: unknown) => void) {
          super((held) => guard(() => cleanUp(held)));
        }
      },
      console: { error: logPanic },
      // Rust waits for it, so it too must end in a turn.
      crypto: { subtle: { digest: (algorithm, bytes) => this.#serve(() => crypto.subtle.digest(algorithm, bytes)) } },
    });
    this.#exports = this.#bindings.initSync({ module: runtime.module });
  }

  get memoryBytes(): number {
    const { usedPages, memory } = this.#exports;
    return usedPages ? usedPages.value * 65_536 : memory.buffer.byteLength;
  }

  load(call: Call, settings: Settings): Promise<Engine> {
    return this.run(call, () => this.#bindings.Engine.create(settings, this.#host()));
  }

  /** Enters the wasm for a call. */
  run<T>(call: Call, work: (signal: AbortSignal) => T | Promise<T>): Promise<T> {
    return call.step(async (signal) => {
      await this.#turn(call, signal);
      signal.throwIfAborted();
      return this.guard(() => work(signal)) ?? new Promise<never>(() => {});
    });
  }

  /** Gives nothing once the wasm has trapped. Rust's own errors are plain objects, and pass. */
  guard<T>(work: () => T): T | undefined {
    if (this.#hasTrapped) return undefined;
    try {
      return work();
    } catch (thrown) {
      if (!(thrown instanceof Error)) throw thrown;
      this.#hasTrapped = true;
      this.#onTrap();
      return undefined;
    }
  }

  #turn(call: Call, wanted: AbortSignal | undefined): Promise<void> {
    return call.step(async (signal) => {
      await this.#turns.enter(signal);
      await this.#runtime.pause();
      if (!signal.aborted) this.#current = call;
    }, wanted);
  }

  /** It settles even when Rust has dropped its future, because only that frees the future's callbacks. */
  async #serve<T>(work: (signal: AbortSignal, call: Call) => Promise<T>, wanted?: AbortSignal): Promise<T> {
    const call = this.#current;
    try {
      return await call
        .step((signal) => work(signal, call), wanted)
        .finally(() => (wanted?.aborted ? undefined : this.#turn(call, wanted)));
    } catch (thrown) {
      throw toPlain(thrown);
    }
  }

  #host(): Host {
    const { pack } = this.#runtime;
    const downloaded = new Map<string, WeakRef<Bytes>>();
    const download = async (entry: Entry, signal: AbortSignal): Promise<Bytes> => {
      const bytes = await pack.download(entry, signal);
      downloaded.set(entry.file, new WeakRef(bytes));
      return bytes;
    };
    const sleep = (milliseconds: number, signal: AbortSignal): Promise<void> =>
      new Promise((resolve) => {
        const timer = setTimeout(resolve, milliseconds);
        signal.addEventListener("abort", () => clearTimeout(timer));
      });
    return {
      request: (request, wanted) => this.#serve((signal, call) => this.#wiki.request(request, call, signal), wanted),
      manifest: () => this.#serve((signal) => pack.manifest(signal)),
      opened: async () => {},
      cached: async () => undefined,
      download: (entry) => this.#serve((signal) => download(entry, signal)),
      // By now Rust has the file in its own memory.
      keep: async ({ file }, copy) => [copy, downloaded.get(file)?.deref()].forEach(release),
      now: () => Date.now(),
      sleep: (milliseconds, wanted) => this.#serve((signal) => sleep(milliseconds, signal), wanted),
      pause: () => this.#serve(async () => {}),
    };
  }
}

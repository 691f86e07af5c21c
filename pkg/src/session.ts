// One worker with one build of the engine.
import type { Batch, Build, Bytes, Entry, Output, Settings, WikiRequest, WikiResponse } from "./engine.js";
import { DubitoError, reason } from "./errors.js";
import { type Fetch, requestWiki } from "./network.js";
import type { Store } from "./pack-store.js";
import type { Platform, Thread } from "./platform.js";
import { affordable, Pool } from "./pool.js";
import { Channel } from "./rpc.js";
import type { WorkerMethods } from "./worker.js";

export interface Services {
  request(request: WikiRequest, signal: AbortSignal): Promise<WikiResponse>;
  manifest(argument: undefined, signal: AbortSignal): Promise<Bytes>;
  opened(files: Entry[]): void;
  cached(entry: Entry): Promise<Bytes | undefined>;
  download(entry: Entry, signal: AbortSignal): Promise<Bytes>;
  keep(argument: { entry: Entry; bytes: Bytes }): Promise<void>;
  assist(batch: Batch): Promise<Output[]>;
}

export interface Surroundings {
  platform: Platform;
  settings: Settings;
  store: Store;
  fetch: Fetch;
  workers: number | undefined;
}

const BEAT_SECONDS = 5;
/** Far longer than any one computation. Beats are counted, and not time, which also passes while a page is frozen. */
const MOST_SILENT_BEATS = 12;

export class Session {
  readonly build: Build;
  readonly ready: Promise<void>;
  readonly #thread: Thread;
  readonly #channel: Channel<WorkerMethods>;
  readonly #pool: Pool;
  #workers = 1;
  #calls = 0;
  #started = false;
  #heartbeat: ReturnType<typeof setInterval> | undefined;
  #silentBeats = 0;

  constructor(build: Build, { platform, settings, store, fetch, workers }: Surroundings) {
    this.build = build;
    const helping = { platform, settings: { ...settings, pages: undefined }, fetch, workers: 1 };
    this.#pool = new Pool(
      () => new Session(build, { ...helping, store: store.again() }),
      (count) => void this.call("enlist", count).catch(() => {}),
    );
    const services: Services = {
      request: (request, signal) => requestWiki(fetch, request, signal),
      manifest: (_, signal) => store.manifest(signal),
      opened: (files) => store.opened(files),
      cached: (entry) => store.cached(entry),
      download: (entry, signal) => store.download(entry, signal),
      keep: ({ entry, bytes }) => store.keep(entry.file, bytes),
      assist: (batch) => this.#pool.run(batch),
    };
    try {
      this.#thread = platform.spawn((why) => this.close(this.#crash(why)));
    } catch (thrown) {
      throw this.#crash(reason(thrown));
    }
    this.#channel = new Channel(this.#thread, services);
    this.ready = this.call("start", { build, settings }).then(
      (bytes) => {
        this.#started = true;
        if (build !== "webgpu") this.#workers = workers ?? affordable(platform.cores(), bytes);
        return store.finish();
      },
      (error: DubitoError) => {
        this.close(error);
        throw error;
      },
    );
  }

  get closed(): boolean {
    return this.#channel.closed;
  }

  async call<Name extends keyof WorkerMethods>(
    name: Name,
    argument: Parameters<WorkerMethods[Name]>[0],
    signal?: AbortSignal,
  ): Promise<Awaited<ReturnType<WorkerMethods[Name]>>> {
    this.#thread.hold(++this.#calls > 0);
    this.#watch();
    try {
      return await this.#channel.call(name, argument, signal);
    } catch (error) {
      if (this.closed || !(error instanceof DubitoError) || error.code !== "internal") throw error;
      // After a trap, the wasm's memory is in no state to give verdicts from.
      const crash = this.#crash(error.message);
      this.close(crash);
      throw crash;
    } finally {
      this.#thread.hold(--this.#calls > 0);
    }
  }

  /** For work that is long enough to repay the start of more workers. */
  getHelp(): void {
    if (!this.closed && this.#workers > 1) this.#pool.want(this.#workers - 1);
  }

  close(error: DubitoError): void {
    if (this.closed) return;
    this.#channel.close(error);
    this.#thread.terminate();
    this.#pool.close();
    clearInterval(this.#heartbeat);
  }

  /** No event tells of a worker that is stuck, nor in a browser of one that has ended. */
  #watch(): void {
    if (this.#heartbeat || this.closed) return;
    this.#heartbeat = setInterval(() => this.#beat(), BEAT_SECONDS * 1000);
    // In Node, only the thread decides whether the process lives on.
    this.#heartbeat.unref?.();
  }

  #beat(): void {
    if (this.#silentBeats === MOST_SILENT_BEATS) {
      this.close(this.#crash(`its worker gave no answer for ${MOST_SILENT_BEATS * BEAT_SECONDS} s`));
    } else if (this.#silentBeats > 0) {
      this.#silentBeats++;
    } else if (this.#calls > 0) {
      this.#silentBeats = 1;
      const answered = (): void => {
        this.#silentBeats = 0;
      };
      this.#channel.call("ping", undefined).then(answered, answered);
    } else {
      clearInterval(this.#heartbeat);
      this.#heartbeat = undefined;
    }
  }

  #crash(why: string): DubitoError {
    if (!this.#started) return new DubitoError("engine-unavailable", `Dubito's engine did not start: ${why}`);
    return new DubitoError(this.build === "webgpu" ? "device-failed" : "internal", `Dubito's engine crashed: ${why}`);
  }
}

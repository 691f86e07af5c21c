// One worker with one build of the engine.
import type { Build, Bytes, Entry, Settings, WikiRequest, WikiResponse } from "./engine.js";
import { DubitoError, reason } from "./errors.js";
import { type Fetch, requestWiki } from "./network.js";
import type { PackStore } from "./pack-store.js";
import type { Platform, Thread } from "./platform.js";
import { Channel } from "./rpc.js";
import type { WorkerMethods } from "./worker.js";

export interface Services {
  request(request: WikiRequest, signal: AbortSignal): Promise<WikiResponse>;
  manifest(argument: undefined, signal: AbortSignal): Promise<Bytes>;
  opened(files: Entry[]): void;
  cached(entry: Entry): Promise<Bytes | undefined>;
  download(entry: Entry, signal: AbortSignal): Promise<Bytes>;
  keep(argument: { entry: Entry; bytes: Bytes }): Promise<void>;
}

export interface Surroundings {
  platform: Platform;
  settings: Settings;
  store: PackStore;
  fetch: Fetch;
}

export class Session {
  readonly build: Build;
  readonly ready: Promise<void>;
  readonly #thread: Thread;
  readonly #channel: Channel<WorkerMethods>;
  #calls = 0;
  #started = false;

  constructor(build: Build, { platform, settings, store, fetch }: Surroundings) {
    this.build = build;
    const services: Services = {
      request: (request, signal) => requestWiki(fetch, request, signal),
      manifest: (_, signal) => store.manifest(signal),
      opened: (files) => store.opened(files),
      cached: (entry) => store.cached(entry),
      download: (entry, signal) => store.download(entry, signal),
      keep: ({ entry, bytes }) => store.keep(entry.file, bytes),
    };
    try {
      this.#thread = platform.spawn((why) => this.close(this.#crash(why)));
    } catch (thrown) {
      throw this.#crash(reason(thrown));
    }
    this.#channel = new Channel(this.#thread, services);
    this.ready = this.call("start", { build, settings }).then(
      () => {
        this.#started = true;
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
    try {
      return await this.#channel.call(name, argument, signal);
    } finally {
      this.#thread.hold(--this.#calls > 0);
    }
  }

  close(error: DubitoError): void {
    if (this.closed) return;
    this.#channel.close(error);
    this.#thread.terminate();
  }

  #crash(why: string): DubitoError {
    if (!this.#started) return new DubitoError("engine-unavailable", `Dubito's engine did not start: ${why}`);
    return new DubitoError(this.build === "webgpu" ? "device-failed" : "internal", `Dubito's engine crashed: ${why}`);
  }
}

// Runs the engine off the caller's thread. All I/O is passed back to the caller's side, where `fetch` and the cache are.
import {
  type Batch,
  type Build,
  type CallMethods,
  type Check,
  type Engine,
  type Host,
  instantiate,
  type Output,
  type Settings,
  type TextQuery,
} from "./engine.js";
import { currentPlatform, type Platform } from "./platform.js";
import { Channel } from "./rpc.js";
import type { Services } from "./session.js";
import type { Finding, Stages } from "./types.js";

export interface WorkerMethods extends CallMethods {
  /** Gives the size of wasm memory. */
  start(argument: { build: Build; settings: Settings }): Promise<number>;
  /** Answers once the wasm has loaded, so that a download of it that stalls counts as silence too. */
  ping(argument: undefined): Promise<void>;
  /** Starts on a text, under an id that the caller chooses. */
  open(argument: { id: number; query: TextQuery }): void;
  next(id: number, signal: AbortSignal): Promise<Finding | undefined>;
  close(id: number): void;
  run(batch: Batch): Promise<Output[]>;
  enlist(helpers: number): void;
}

function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds);
    signal.onabort = () => resolve(clearTimeout(timer));
  });
}

function serve(platform: Platform): void {
  let engine: Engine;
  let loading: ReturnType<typeof instantiate> | undefined;
  let memory: WebAssembly.Memory;
  const checks = new Map<number, Check>();
  const withMemory = <T extends object | undefined>(result: T): T => {
    if (result && "stages" in result) (result.stages as Stages).memoryBytes = memory.buffer.byteLength;
    return result;
  };
  const host: Host = {
    request: (request, signal) => caller.call("request", request, signal),
    manifest: () => caller.call("manifest", undefined),
    opened: ({ files }) => caller.call("opened", files),
    cached: (entry) => caller.call("cached", entry),
    download: (entry) => caller.call("download", entry),
    keep: (entry, bytes) => caller.call("keep", { entry, bytes }),
    now: () => performance.now(),
    sleep,
    pause: platform.pause,
  };
  const methods: WorkerMethods = {
    async start({ build, settings }) {
      loading = instantiate(build, platform);
      const wasm = await loading;
      memory = wasm.memory;
      engine = await wasm.Engine.create(settings, host);
      return memory.buffer.byteLength;
    },
    ping: async () => void (await loading),
    verify: (query, signal) => engine.verify(query, signal).then(withMemory),
    extract: (query, signal) => engine.extract(query, signal),
    extractPage: (query, signal) => engine.extractPage(query, signal),
    compare: (query, signal) => engine.compare(query, signal),
    conflicts: (query, signal) => engine.conflicts(query, signal),
    open: ({ id, query }) => void checks.set(id, engine.check(query)),
    next: async (id, signal) => withMemory(await checks.get(id)?.next(signal)),
    close(id) {
      checks.get(id)?.free();
      checks.delete(id);
    },
    run: ({ job, sequences }) => engine.run(job, sequences),
    enlist: (count) => engine.enlist({ count, run: (job, sequences) => caller.call("assist", { job, sequences }) }),
  };
  const caller: Channel<Services> = new Channel(platform.parent(), methods);
}

// In a browser this settles before the first message can arrive, and Node holds messages until someone listens.
void currentPlatform().then(serve);

// Runs the engine off the caller's thread. All I/O is passed back to the caller's side, where `fetch` and the cache are.
import { type Build, type Engine, type Host, instantiate, type Job, type Query, type Settings } from "./engine.js";
import { currentPlatform, type Platform } from "./platform.js";
import { Channel } from "./rpc.js";
import type { Services } from "./session.js";
import type { Result } from "./types.js";

export interface WorkerMethods {
  start(argument: { build: Build; settings: Settings }): Promise<void>;
  verify(query: Query, signal: AbortSignal): Promise<Result>;
  run(argument: { job: Job; sequences: number[][] }): ReturnType<Engine["run"]>;
}

function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds);
    signal.onabort = () => resolve(clearTimeout(timer));
  });
}

function serve(platform: Platform): void {
  let engine: Engine;
  let memory: WebAssembly.Memory;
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
      const wasm = await instantiate(build, platform);
      memory = wasm.memory;
      engine = await wasm.create(settings, host);
    },
    async verify(query, signal) {
      const result = await engine.verify(query, signal);
      if (result.stages) result.stages.memoryBytes = memory.buffer.byteLength;
      return result;
    },
    run: ({ job, sequences }) => engine.run(job, sequences),
  };
  const caller: Channel<Services> = new Channel(platform.parent(), methods);
}

// In a browser this settles before the first message can arrive, and Node holds messages until someone listens.
void currentPlatform().then(serve);

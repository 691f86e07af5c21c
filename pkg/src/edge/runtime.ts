// What the handler needs from the place where it runs.
import type { Bindings, Bytes, Entry } from "../engine.js";
import type { Fetch } from "../network.js";

/**
 * A build's bindings as a function, which `wrap_bindings` in scripts/edge.sh writes. Each call gives bindings of their
 * own, with these globals replaced.
 */
export type Bind = (globals: {
  queueMicrotask(task: () => void): void;
  console: { error(message: string): void };
  crypto: { subtle: { digest(algorithm: string, bytes: Bytes): Promise<ArrayBuffer> } };
  FinalizationRegistry: new (cleanUp: (held: unknown) => void) => FinalizationRegistry<unknown>;
  WebAssembly?: { Module: unknown; Instance: unknown };
}) => Pick<Bindings, "Engine"> & { initSync(options: { module: WebAssembly.Module }): Exports };

export interface Exports {
  memory: WebAssembly.Memory;
  /** Where the memory has a fixed size: the pages that the allocator has taken. */
  usedPages?: { value: number };
}

export interface Runtime {
  bind: Bind;
  module: WebAssembly.Module;
  pack: {
    manifest(signal: AbortSignal): Promise<Bytes>;
    download(entry: Entry, signal: AbortSignal): Promise<Bytes>;
  };
  fetch: Fetch;
  /** Resolves in a task of its own, after waiting I/O has been seen to. */
  pause(): Promise<void>;
}

// The wasm builds and what they need from JavaScript. `src/wasm` is the other side.
import { DubitoError, reason } from "./errors.js";
import type { Platform } from "./platform.js";
import type { Page, Result } from "./types.js";

export type Build = "simd" | "relaxed" | "webgpu";

export interface Settings {
  wiki: string | undefined;
  pages: Partial<Page>[] | undefined;
  contact: string | undefined;
  inBrowser: boolean;
}

export interface Query {
  claim: string;
  topic: string | undefined;
  evidence: Partial<Page>[] | undefined;
  explain: boolean;
}

export interface Entry {
  file: string;
  bytes: number;
}

export interface WikiRequest {
  url: string;
  headers: [string, string][];
  limit: number;
}

export interface WikiResponse {
  status: number;
  /** Seconds. */
  retryAfter: number | undefined;
  body: Uint8Array;
}

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Host {
  request(request: WikiRequest, signal: AbortSignal): Promise<WikiResponse>;
  manifest(): Promise<Bytes>;
  opened(manifest: { files: Entry[] }): Promise<void>;
  cached(entry: Entry): Promise<Bytes | undefined>;
  download(entry: Entry): Promise<Bytes>;
  keep(entry: Entry, bytes: Bytes): Promise<void>;
  now(): number;
  sleep(milliseconds: number, signal: AbortSignal): Promise<void>;
  pause(): Promise<void>;
}

export type Job = "selector" | "verifier" | "second";

export interface Engine {
  verify(query: Query, signal: AbortSignal): Promise<Result>;
  run(job: Job, sequences: number[][]): Promise<{ pooled: number[]; logits: number[] }[]>;
}

export interface Bindings {
  init(options: { module_or_path: URL | Bytes }): Promise<{ memory: WebAssembly.Memory }>;
  create(settings: Settings, host: Host): Promise<Engine>;
}

// Spelt out, so that a bundler finds each file.
const BUILDS = {
  simd: () => [import("./wasm/simd.js"), new URL("./wasm/simd_bg.wasm", import.meta.url)] as const,
  relaxed: () => [import("./wasm/relaxed.js"), new URL("./wasm/relaxed_bg.wasm", import.meta.url)] as const,
  webgpu: () => [import("./wasm/webgpu.js"), new URL("./wasm/webgpu_bg.wasm", import.meta.url)] as const,
};

export async function instantiate(
  build: Build,
  platform: Platform,
): Promise<{ memory: WebAssembly.Memory; create: Bindings["create"] }> {
  try {
    const [loading, url] = BUILDS[build]();
    const { default: init, Engine } = await loading;
    const { memory } = await init({ module_or_path: (await platform.readFile?.(url)) ?? url });
    return { memory, create: Engine.create };
  } catch (thrown) {
    throw new DubitoError("engine-unavailable", `Dubito's WebAssembly did not load: ${reason(thrown)}`);
  }
}

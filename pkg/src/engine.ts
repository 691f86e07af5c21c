// The wasm builds and what they need from JavaScript. `src/wasm` is the other side.
import { DubitoError, reason } from "./errors.js";
import type { Platform } from "./platform.js";
import type { CheckOptions, Comparison, Conflict, Fact, Finding, Page, PageFacts, Result } from "./types.js";

export type Build = "simd" | "relaxed" | "webgpu";

export interface Settings {
  wiki: string | undefined;
  pages: Partial<Page>[] | undefined;
  contact: string | undefined;
  inBrowser: boolean;
}

/** What each call of the engine takes and gives. */
export interface Calls {
  verify: [{ claim: string; topic?: string; evidence?: Partial<Page>[]; explain: boolean }, Result];
  extract: [{ text: string; subject?: string; properties?: readonly string[] }, Fact[]];
  extractPage: [{ title: string; properties?: readonly string[]; audit: boolean }, PageFacts];
  compare: [{ text: string; hypothesis: string; posts: boolean }, Comparison];
  conflicts: [{ posts: readonly string[] }, Omit<Conflict, "posts">[]];
}

export type CallMethods = {
  [Name in keyof Calls]: (query: Calls[Name][0], signal: AbortSignal) => Promise<Calls[Name][1]>;
};

export interface TextQuery {
  text: string;
  topic: string | undefined;
  format: NonNullable<CheckOptions["format"]>;
  explain: boolean;
  from: number;
  to: number | undefined;
}

export interface Check {
  next(signal: AbortSignal): Promise<Finding | undefined>;
  free(): void;
}

export interface Entry {
  file: string;
  bytes: number;
  /** Fetched only when its model is first used. */
  lazy?: boolean;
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
  /** It came from a cache, and cost the wiki nothing. */
  cached?: boolean;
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

export type Job = "selector" | "verifier" | "second" | "extractor";

export interface Engine extends CallMethods {
  check(query: TextQuery): Check;
  /** Another engine over the same loaded models. */
  fork(): Engine;
  free(): void;
  run(job: Job, sequences: number[][]): Promise<{ pooled: number[]; logits: number[] }[]>;
}

export interface NamedText {
  name: string;
  text: string;
}

/** What a build exports. The functions need no models. */
export interface Bindings {
  default(options: { module_or_path: URL | Bytes }): Promise<{ memory: WebAssembly.Memory }>;
  Engine: { create(settings: Settings, host: Host): Promise<Engine> };
  wikitext(facts: Fact[]): string;
  pairs(query: { posts: NamedText; conflicts: NamedText; xml: boolean; seed: number }): string;
  readPosts(file: NamedText, column: string): [line: number, post: string][];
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
): Promise<Bindings & { memory: WebAssembly.Memory }> {
  try {
    const [loading, url] = BUILDS[build]();
    const bindings = await loading;
    const { memory } = await bindings.default({ module_or_path: (await platform.readFile?.(url)) ?? url });
    return { ...bindings, memory };
  } catch (thrown) {
    throw new DubitoError("engine-unavailable", `Dubito's WebAssembly did not load: ${reason(thrown)}`);
  }
}

// Fetches a pack's files and keeps them in the browser's cache. Rust checks each one, and says which to keep.
import type { Bytes, Entry } from "./engine.js";
import { DubitoError, reason, unlessAborted } from "./errors.js";
import { type Fetch, readBody } from "./network.js";
import type { Platform } from "./platform.js";
import type { Progress } from "./types.js";

const CACHE = "dubito-packs";
const MANIFEST: Entry = { file: "manifest.json", bytes: 1 << 20 };
/** A slow download may take as long as it needs, but not a silent one. */
const STALL_SECONDS = 30;
const CACHE_MILLISECONDS = 10_000;

/** A pack that has no folder, since a bundler may have renamed its files or made `data:` URLs of them. */
export interface PackFiles {
  quality: string;
  /** By the names in the manifest. */
  urls: Record<string, URL>;
}

/** Not by `fetch`, which a page's `connect-src` would have to allow. */
function inlined({ href }: URL): Bytes | undefined {
  const header = /^data:[^,]*;base64,/.exec(href)?.[0];
  return header ? Uint8Array.from(atob(href.slice(header.length)), (byte) => byte.charCodeAt(0)) : undefined;
}

export type Store = Pick<PackStore, keyof PackStore>;

export class PackStore {
  /** Each file is cached as if it were here, under its name in the manifest. */
  readonly #folder: URL;
  readonly #urls: PackFiles["urls"] | undefined;
  readonly #advice: string | undefined;
  readonly #platform: Platform;
  readonly #fetch: Fetch;
  #onProgress: ((progress: Progress) => void) | undefined;
  #manifest: Bytes | undefined;
  #files: Entry[] = [];
  #cacheHangs = false;
  readonly #loaded = new Map<string, number>();

  /** `advice` says what to do when the pack is not there at all. */
  constructor(
    pack: URL | PackFiles,
    platform: Platform,
    fetch: Fetch,
    onProgress?: (progress: Progress) => void,
    advice?: string,
  ) {
    this.#folder = "urls" in pack ? new URL(`https://dubito.invalid/${pack.quality}/`) : pack;
    this.#urls = "urls" in pack ? pack.urls : undefined;
    this.#advice = advice;
    this.#platform = platform;
    this.#fetch = fetch;
    this.#onProgress = onProgress;
  }

  /** Asked for anew each time, so that a new pack is noticed. The last one that loaded serves when that fails. */
  async manifest(signal: AbortSignal): Promise<Bytes> {
    try {
      this.#manifest = await this.#read(MANIFEST, { signal, cache: "no-cache" });
    } catch (error) {
      this.#manifest = await this.cached(MANIFEST);
      if (this.#manifest) return this.#manifest;
      throw this.#advice ? new DubitoError("pack-unavailable", `${reason(error)}. ${this.#advice}`) : error;
    }
    return this.#manifest;
  }

  opened(files: Entry[]): void {
    this.#files = files;
    this.#report(MANIFEST, 0);
  }

  async cached(entry: Entry): Promise<Bytes | undefined> {
    const buffer = await this.#withCache(async (cache) => (await cache.match(this.#url(entry.file)))?.arrayBuffer());
    if (buffer && entry !== MANIFEST) this.#report(entry, buffer.byteLength);
    return buffer && new Uint8Array(buffer);
  }

  /** Past the HTTP cache, which could hold on to a damaged copy, and would hold a good one twice. */
  download(entry: Entry, signal: AbortSignal): Promise<Bytes> {
    return this.#read(entry, { signal, cache: "no-store" }, (loaded) => this.#report(entry, loaded));
  }

  async keep(file: string, bytes: Bytes): Promise<void> {
    await this.#withCache((cache) => cache.put(this.#url(file), new Response(bytes)));
  }

  /** The pack has loaded, so the files of the one before it can go. */
  async finish(): Promise<void> {
    this.#onProgress = undefined;
    const current = new Set([MANIFEST, ...this.#files].map(({ file }) => this.#url(file).href));
    await this.#withCache(async (cache) => {
      const old = (await cache.keys()).filter(
        ({ url }) => new URL(".", url).href === this.#folder.href && !current.has(url),
      );
      await Promise.all(old.map((request) => cache.delete(request)));
    });
    // Last, since a full cache may only now have room for it.
    if (this.#manifest) await this.keep(MANIFEST.file, this.#manifest);
  }

  /** For a further worker: the very pack that has loaded, as long as it need not cross the network again. */
  again(): Store {
    const refuse = (): Promise<never> =>
      Promise.reject(new DubitoError("pack-unavailable", "The pack is not at hand."));
    const isRemote = ({ file }: Entry): boolean => /^https?:$/.test(this.#source(file)?.protocol ?? "");
    return {
      manifest: async () => this.#manifest ?? refuse(),
      opened() {},
      cached: (entry) => this.cached(entry),
      download: (entry, signal) => (isRemote(entry) ? refuse() : this.download(entry, signal)),
      async keep() {},
      async finish() {},
      again: () => this.again(),
    };
  }

  #source(file: string): URL | undefined {
    return this.#urls ? this.#urls[file] : this.#url(file);
  }

  #url(file: string): URL {
    return new URL(file, this.#folder);
  }

  /** The cache may be absent, forbidden, full or stuck. The pack then loads without it. */
  async #withCache<T>(use: (cache: Cache) => Promise<T>): Promise<T | undefined> {
    if (this.#cacheHangs || !("caches" in globalThis)) return undefined;
    const patience = AbortSignal.timeout(CACHE_MILLISECONDS);
    try {
      return await unlessAborted(patience, async () => use(await caches.open(CACHE)));
    } catch {
      this.#cacheHangs ||= patience.aborted;
      return undefined;
    }
  }

  async #read(
    entry: Entry,
    init: RequestInit & { signal: AbortSignal },
    onChunk?: (loaded: number) => void,
  ): Promise<Bytes> {
    const url = this.#source(entry.file);
    if (!url) throw new DubitoError("pack-unavailable", `The app was built with a pack that has no ${entry.file}.`);
    const controller = new AbortController();
    init.signal.addEventListener("abort", () => controller.abort());
    const watch = (): ReturnType<typeof setTimeout> =>
      setTimeout(() => controller.abort(new Error(`nothing arrived for ${STALL_SECONDS} s`)), STALL_SECONDS * 1000);
    let stall = watch();
    try {
      const local = url.protocol === "file:" ? await this.#platform.readFile?.(url) : inlined(url);
      if (local) {
        onChunk?.(local.length);
        return local;
      }
      const fetch = this.#fetch;
      // The caller's `fetch` may ignore the signal.
      return await unlessAborted(controller.signal, async () => {
        const response = await fetch(url.href, { ...init, signal: controller.signal });
        if (!response.ok) throw new Error(`HTTP ${response.status}`);
        return readBody(response, entry.bytes, (loaded) => {
          controller.signal.throwIfAborted();
          clearTimeout(stall);
          stall = watch();
          onChunk?.(loaded);
        });
      });
    } catch (thrown) {
      controller.abort();
      throw new DubitoError("pack-unavailable", `Could not load the model pack from ${url}: ${reason(thrown)}`);
    } finally {
      clearTimeout(stall);
    }
  }

  #report({ file, bytes }: Entry, loaded: number): void {
    this.#loaded.set(file, Math.max(this.#loaded.get(file) ?? 0, Math.min(loaded, bytes)));
    const sum = (size: (entry: Entry) => number): number =>
      this.#files.reduce((total, entry) => total + (entry.lazy ? 0 : size(entry)), 0);
    try {
      this.#onProgress?.({
        loaded: sum((entry) => this.#loaded.get(entry.file) ?? 0),
        total: sum((entry) => entry.bytes),
      });
    } catch (thrown) {
      // The caller's fault must not pass for a failed download.
      console.error(thrown);
    }
  }
}

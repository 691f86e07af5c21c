// Further workers that share the models' work on a long text. Rust decides which batches they get.
import type { Batch, Output } from "./engine.js";
import { DubitoError } from "./errors.js";
import type { Session } from "./session.js";

const MOST_WORKERS = 4;
/** Wasm memory for all workers: this for each gigabyte that the device has, up to eight. */
const BYTES_PER_GIGABYTE = 32 << 20;
const IDLE_SECONDS = 30;

/** How many workers to use, the first included, when each takes `bytes`. */
export function affordable(cores: number, bytes: number): number {
  const gigabytes = Math.min((globalThis.navigator as { deviceMemory?: number } | undefined)?.deviceMemory ?? 8, 8);
  return Math.min(cores, MOST_WORKERS, Math.floor((gigabytes * BYTES_PER_GIGABYTE) / bytes));
}

export class Pool {
  readonly #spawn: () => Session;
  readonly #onChange: (count: number) => void;
  readonly #started = new Set<Session>();
  /** Those that are ready, with the batches that each has. */
  readonly #loads = new Map<Session, number>();
  #idle: ReturnType<typeof setTimeout> | undefined;

  constructor(spawn: () => Session, onChange: (count: number) => void) {
    this.#spawn = spawn;
    this.#onChange = onChange;
  }

  /** A helper that fails is not replaced until the pool has been idle. The work goes on without it. */
  want(count: number): void {
    this.#stayAwake();
    try {
      while (this.#started.size < count) {
        const helper = this.#spawn();
        this.#started.add(helper);
        const join = (): unknown => helper.closed || this.#onChange(this.#loads.set(helper, 0).size);
        helper.ready.then(join, () => {});
      }
    } catch {}
  }

  async run(batch: Batch): Promise<Output[]> {
    const [helper] = [...this.#loads].sort((a, b) => a[1] - b[1])[0] ?? [];
    if (!helper) throw new DubitoError("disposed", "No helper is left.");
    const count = (change: number): void => {
      const load = this.#loads.get(helper);
      if (load !== undefined) this.#loads.set(helper, load + change);
    };
    this.#stayAwake();
    count(1);
    try {
      return await helper.call("run", batch);
    } catch (error) {
      if (this.#loads.delete(helper)) this.#onChange(this.#loads.size);
      throw error;
    } finally {
      count(-1);
    }
  }

  close(): void {
    clearTimeout(this.#idle);
    for (const helper of this.#started) helper.close(new DubitoError("disposed", "The helper was stopped."));
    this.#started.clear();
    this.#loads.clear();
    this.#onChange(0);
  }

  #stayAwake(): void {
    clearTimeout(this.#idle);
    this.#idle = setTimeout(() => this.close(), IDLE_SECONDS * 1000);
    this.#idle.unref?.();
  }
}

// The engine as one call sees it.
import type { CallMethods, Calls, Engine, TextQuery } from "../engine.js";
import type { Finding, Stages } from "../types.js";
import type { Call } from "./call.js";
import type { Instance } from "./instance.js";

export class Fork {
  readonly #instance: Instance;
  readonly #call: Call;
  readonly #engine: Engine;

  /** Only in the call's turn. It is freed when the call ends. */
  constructor(instance: Instance, shared: Engine, call: Call) {
    this.#instance = instance;
    this.#call = call;
    this.#engine = this.#owned(shared.fork());
  }

  async ask<Name extends keyof Calls>(name: Name, query: Calls[Name][0]): Promise<Calls[Name][1]> {
    const engine: CallMethods = this.#engine;
    return this.#withMemory(await this.#instance.run(this.#call, (signal) => engine[name](query, signal)));
  }

  /** Rejects for a bad text. Otherwise gives a function for the next finding, which has none after the last. */
  async check(query: TextQuery): Promise<() => Promise<Finding | undefined>> {
    const check = await this.#instance.run(this.#call, () => this.#owned(this.#engine.check(query)));
    return async () => this.#withMemory(await this.#instance.run(this.#call, (signal) => check.next(signal)));
  }

  #owned<T extends { free(): void }>(object: T): T {
    this.#call.signal.addEventListener("abort", () => this.#instance.guard(() => object.free()));
    return object;
  }

  #withMemory<T extends object | undefined>(result: T): T {
    if (result && "stages" in result) (result.stages as Stages).memoryBytes = this.#instance.memoryBytes;
    return result;
  }
}

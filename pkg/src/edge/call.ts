// The life of one request's work. workerd drops a request's promises with the request and runs no `finally`, so all that
// a call holds is given back by an abort signal, while the request still lives.
import { unlessAborted } from "../errors.js";
import { Problem } from "./problem.js";
import type { RequestContext } from "./types.js";

export class Call {
  /** Its deadline, as `Date.now()` counts. */
  readonly due: number;
  readonly context: RequestContext | undefined;
  /** Stops the work, which fails with `reason`. Unlike an `AbortController`, it may be used from another request. */
  readonly stop: (reason: unknown) => void;
  wikiRequests = 0;
  readonly #whole = new AbortController();
  readonly #steps = new Set<AbortController>();

  constructor(seconds: number, late: Problem, context: RequestContext | undefined) {
    this.due = Date.now() + 1000 * seconds;
    this.context = context;
    let stop!: (reason: unknown) => void;
    const stopped = new Promise((resolve) => {
      stop = resolve;
    });
    this.stop = stop;
    const timer = setTimeout(() => stop(late), 1000 * seconds);
    const over = stopped.then((reason) => {
      clearTimeout(timer);
      for (const controller of [this.#whole, ...this.#steps]) controller.abort(reason);
      // Rust drops its futures in the microtasks that follow.
      return new Promise((resolve) => setTimeout(resolve));
    });
    context?.waitUntil(over);
  }

  /** Fires when the call is over, however it ends. */
  get signal(): AbortSignal {
    return this.#whole.signal;
  }

  /** Runs all of the call's work, and ends the call. */
  async run<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } finally {
      this.stop(new Problem("aborted", "The call is over."));
    }
  }

  /** Runs a part of it, whose signal fires when the part is done, is no longer `wanted`, or the call is stopped. */
  async step<T>(work: (signal: AbortSignal) => Promise<T>, wanted?: AbortSignal): Promise<T> {
    this.signal.throwIfAborted();
    const controller = new AbortController();
    this.#steps.add(controller);
    wanted?.addEventListener("abort", () => controller.abort());
    try {
      return await unlessAborted(controller.signal, async () => work(controller.signal));
    } catch (thrown) {
      throw this.signal.aborted ? this.signal.reason : thrown;
    } finally {
      this.#steps.delete(controller);
      controller.abort();
    }
  }
}

/**
 * Lets a number of holders in at once, and the rest in their order.
 *
 * Each waiter has a promise of its own, because workerd goes on with a promise in the request that made it.
 */
export class Gate {
  readonly #room: number;
  /** The holders, and then the waiters. */
  readonly #line: (() => void)[] = [];

  constructor(room: number) {
    this.#room = room;
  }

  get isEmpty(): boolean {
    return this.#line.length === 0;
  }

  /** The place, inside or in the line, is kept until the signal fires. */
  enter(until: AbortSignal): Promise<void> {
    return new Promise((admit, reject) => {
      until.throwIfAborted();
      if (this.#line.push(admit) <= this.#room) admit();
      until.addEventListener("abort", () => {
        const place = this.#line.indexOf(admit);
        this.#line.splice(place, 1);
        if (place < this.#room) this.#line[this.#room - 1]?.();
        else reject(until.reason);
      });
    });
  }
}

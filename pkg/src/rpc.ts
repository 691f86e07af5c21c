// Calls between the page and its worker, in both directions, with cancellation.
import { type DubitoError, fromPlain, type PlainError, toPlain, unlessAborted } from "./errors.js";

type Message =
  | { id: number; call: string; argument: unknown }
  | { id: number; cancel: true }
  | { id: number; value: unknown }
  | { id: number; error: PlainError };

export interface Port {
  send(message: Message): void;
  listen(handle: (message: Message) => void): void;
}

type Method = (argument: never, signal: AbortSignal) => unknown;
type Methods<T> = Record<keyof T, Method>;

export class Channel<Remote extends Methods<Remote>> {
  readonly #port: Port;
  readonly #waiting = new Map<number, { resolve(value: never): void; reject(error: DubitoError): void }>();
  readonly #serving = new Map<number, AbortController>();
  #nextId = 0;
  #closedBy: DubitoError | undefined;

  constructor(port: Port, local: object) {
    this.#port = port;
    port.listen((message) => {
      if (this.#closedBy) return;
      if ("call" in message) void this.#serve(local, message.id, message.call, message.argument);
      else if ("cancel" in message) this.#serving.get(message.id)?.abort();
      else if ("error" in message) this.#waiting.get(message.id)?.reject(fromPlain(message.error));
      else this.#waiting.get(message.id)?.resolve(message.value as never);
    });
  }

  get closed(): boolean {
    return this.#closedBy !== undefined;
  }

  async call<Name extends keyof Remote & string>(
    name: Name,
    argument: Parameters<Remote[Name]>[0],
    signal?: AbortSignal,
  ): Promise<Awaited<ReturnType<Remote[Name]>>> {
    if (this.#closedBy) throw this.#closedBy;
    const id = this.#nextId++;
    const answer = (): Promise<never> =>
      new Promise((resolve, reject) => {
        this.#waiting.set(id, { resolve, reject });
        this.#port.send({ id, call: name, argument });
      });
    try {
      return await unlessAborted(signal, answer);
    } finally {
      this.#waiting.delete(id);
      if (signal?.aborted) this.#port.send({ id, cancel: true });
    }
  }

  /** Rejects every call, now and later, and cancels the other side's. */
  close(error: DubitoError): void {
    this.#closedBy ??= error;
    for (const { reject } of this.#waiting.values()) reject(error);
    for (const controller of this.#serving.values()) controller.abort();
  }

  async #serve(local: object, id: number, name: string, argument: unknown): Promise<void> {
    const controller = new AbortController();
    this.#serving.set(id, controller);
    try {
      const method = Reflect.get(local, name) as Method;
      this.#port.send({ id, value: await method.call(local, argument as never, controller.signal) });
    } catch (thrown) {
      this.#port.send({ id, error: toPlain(thrown) });
    } finally {
      this.#serving.delete(id);
    }
  }
}

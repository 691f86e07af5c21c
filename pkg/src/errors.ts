export type ErrorCode =
  | "invalid-option"
  | "invalid-input"
  | "input-too-large"
  | "not-english"
  | "page-not-found"
  | "aborted"
  | "disposed"
  | "pack-unavailable"
  | "pack-damaged"
  | "pack-unsupported"
  | "engine-unavailable"
  | "device-unavailable"
  | "device-failed"
  | "wiki-unreachable"
  | "wiki-timeout"
  | "wiki-rate-limited"
  | "wiki-error"
  | "internal";

/** An error as it crosses between threads, and between JavaScript and wasm. */
export interface PlainError {
  code: ErrorCode;
  message: string;
  retryAfter?: number | undefined;
}

export class DubitoError extends Error {
  override readonly name = "DubitoError";
  readonly code: ErrorCode;
  /** With `wiki-rate-limited`: the seconds to wait. */
  declare readonly retryAfter?: number;

  constructor(code: ErrorCode, message: string, details: { cause?: unknown; retryAfter?: number | undefined } = {}) {
    super(message, details);
    this.code = code;
    if (details.retryAfter !== undefined) this.retryAfter = details.retryAfter;
  }
}

/** What went wrong, in words. Node's `fetch` keeps the useful ones in `cause`. */
export function reason(thrown: unknown): string {
  if (!(thrown instanceof Error)) return String(thrown);
  return thrown.cause instanceof Error && thrown.cause.message ? thrown.cause.message : thrown.message;
}

export function toPlain(thrown: unknown): PlainError {
  const isOurs =
    thrown instanceof DubitoError || (thrown instanceof Object && !(thrown instanceof Error) && "code" in thrown);
  if (!isOurs) return { code: "internal", message: reason(thrown) };
  const { code, message, retryAfter } = thrown as PlainError;
  return { code, message, retryAfter };
}

export function fromPlain({ code, message, retryAfter }: PlainError): DubitoError {
  return new DubitoError(code, message, { retryAfter });
}

/** Settles as `work` does, or rejects with `aborted` as soon as the signal fires. */
export function unlessAborted<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    const abort = (): void => reject(new DubitoError("aborted", "The call was cancelled.", { cause: signal?.reason }));
    if (signal?.aborted) return abort();
    signal?.addEventListener("abort", abort);
    work()
      .then(resolve, reject)
      .finally(() => signal?.removeEventListener("abort", abort));
  });
}

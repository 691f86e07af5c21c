// Frees buffers as soon as they are done with. The collector would let tens of megabytes pile up beside the models.
import type { Bytes } from "../engine.js";
import { readBody } from "../network.js";

/** Elsewhere memory is not so short, and a chunk may be part of a buffer that others hold. */
const IN_WORKERD = globalThis.navigator?.userAgent === "Cloudflare-Workers";

export function release(bytes: Uint8Array | undefined): void {
  if (IN_WORKERD) (bytes?.buffer as { transfer(length: number): unknown } | undefined)?.transfer(0);
}

/** A body of over `bytes` is read on only once `enter` has resolved. */
export interface Large {
  bytes: number;
  enter(): Promise<void>;
}

/** As `readBody`, but it holds little while it waits, and leaves no garbage. */
export async function readSparingly(message: Body, limit: number, large: Large): Promise<Bytes> {
  const chunks: Uint8Array[] = [];
  let place: Promise<void> | undefined;
  try {
    return await readBody(message, limit, (loaded, chunk) => {
      chunks.push(chunk);
      if (loaded > large.bytes) place ??= large.enter();
      return place;
    });
  } finally {
    chunks.forEach(release);
  }
}

import type { Bytes, WikiRequest, WikiResponse } from "./engine.js";
import type { CheckerOptions } from "./types.js";

export type Fetch = NonNullable<CheckerOptions["fetch"]>;

/** Reads a body, but stops at the first chunk that goes past `limit` bytes, so that an endless one does no harm. */
export async function readBody(
  message: Body,
  limit: number,
  onChunk?: (loaded: number, chunk: Uint8Array) => unknown,
): Promise<Bytes> {
  const reader = message.body?.getReader();
  const chunks: Uint8Array[] = [];
  let loaded = 0;
  while (reader && loaded <= limit) {
    const { done, value } = await reader.read();
    if (done) break;
    chunks.push(value);
    loaded += value.length;
    await onChunk?.(loaded, value);
  }
  if (loaded > limit) reader?.cancel().catch(() => {});
  const body = new Uint8Array(loaded);
  let at = 0;
  for (const chunk of chunks) {
    body.set(chunk, at);
    at += chunk.length;
  }
  return body;
}

/** `Retry-After` holds seconds or a date. */
function secondsUntil(header: string | null): number | undefined {
  if (!header) return undefined;
  const seconds = /^\d+(\.\d+)?$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : seconds;
}

export async function requestWiki(
  fetch: Fetch,
  request: WikiRequest,
  signal: AbortSignal,
  read: (response: Response, limit: number) => Promise<Bytes> = readBody,
): Promise<WikiResponse> {
  const headers = Object.fromEntries(request.headers);
  const response = await fetch(request.url, { headers, signal, credentials: "omit", referrerPolicy: "no-referrer" });
  const retryAfter = secondsUntil(response.headers.get("Retry-After"));
  return { status: response.status, retryAfter, body: await read(response, request.limit) };
}

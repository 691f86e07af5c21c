// Failures as RFC 9457 problem details.
import { type ErrorCode, toPlain } from "../errors.js";

const STATUSES = {
  "invalid-option": 400,
  "invalid-input": 400,
  aborted: 400,
  unauthorized: 401,
  "origin-not-allowed": 403,
  "not-found": 404,
  "method-not-allowed": 405,
  "input-too-large": 413,
  "unsupported-media-type": 415,
  "wiki-rate-limited": 429,
  "too-many-wiki-requests": 429,
  misconfigured: 500,
  internal: 500,
  "wiki-unreachable": 502,
  "wiki-error": 502,
  busy: 503,
  "deadline-passed": 503,
  "pack-unavailable": 503,
  "pack-damaged": 503,
  "pack-unsupported": 503,
  "engine-unavailable": 503,
  "wiki-timeout": 504,
} as const;

const TITLES: Record<(typeof STATUSES)[keyof typeof STATUSES], string> = {
  400: "Bad Request",
  401: "Unauthorized",
  403: "Forbidden",
  404: "Not Found",
  405: "Method Not Allowed",
  413: "Content Too Large",
  415: "Unsupported Media Type",
  429: "Too Many Requests",
  500: "Internal Server Error",
  502: "Bad Gateway",
  503: "Service Unavailable",
  504: "Gateway Timeout",
};

/** Seconds, for a 429 or a 503 whose cause does not tell. */
const RETRY_AFTER = 5;

type Code = keyof typeof STATUSES | ErrorCode;

/** A failure that only a server has. */
export class Problem extends Error {
  readonly code: Code;
  readonly retryAfter: number | undefined;

  constructor(code: Code, message: string, retryAfter?: number) {
    super(message);
    this.code = code;
    this.retryAfter = retryAfter;
  }
}

export interface Details {
  type: "about:blank";
  title: string;
  status: number;
  code: Code;
  detail: string;
  retryAfter?: number;
}

export function detailsOf(thrown: unknown): Details {
  const { code, message, retryAfter = RETRY_AFTER } = thrown instanceof Problem ? thrown : toPlain(thrown);
  const status = STATUSES[code as keyof typeof STATUSES] ?? 500;
  const wait = status === 429 || status === 503 ? { retryAfter: Math.max(1, Math.ceil(retryAfter)) } : {};
  return { type: "about:blank", title: TITLES[status], status, code, detail: message, ...wait };
}

export function problemResponse(thrown: unknown, more: Record<string, string> = {}): Response {
  const details = detailsOf(thrown);
  const headers = new Headers({ "Content-Type": "application/problem+json", ...more });
  if (details.retryAfter) headers.set("Retry-After", String(details.retryAfter));
  if (details.status === 401) headers.set("WWW-Authenticate", "Bearer");
  return new Response(JSON.stringify(details), { status: details.status, headers });
}

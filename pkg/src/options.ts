// Checks the JavaScript types of what callers pass. What the values mean, and their limits, are checked in Rust.
import type { HandlerOptions } from "./edge/types.js";
import { DubitoError } from "./errors.js";
import type {
  CheckerOptions,
  CheckOptions,
  CompareOptions,
  ExtractOptions,
  ExtractPageOptions,
  Page,
  VerifyOptions,
} from "./types.js";

/** Gives what the value should have been, or nothing if it is fine. */
type Rule = (value: unknown) => string | undefined;

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const rule =
  (expected: string, test: (value: unknown) => boolean): Rule =>
  (value) =>
    test(value) ? undefined : expected;
const ofType = (type: string): Rule => rule(`a ${type}`, (value) => typeof value === type);
const oneOf = (...choices: unknown[]): Rule =>
  rule(`one of ${choices.map((choice) => `"${choice}"`).join(", ")}`, (value) => choices.includes(value));

const location = rule(
  "a URL or a string",
  (value) => value instanceof URL || (typeof value === "string" && value !== ""),
);
const signal = rule("an AbortSignal", (value) => isObject(value) && "aborted" in value && "addEventListener" in value);

const texts =
  (shape: string, required: string[]): Rule =>
  (value) => {
    if (!Array.isArray(value)) return `an array of ${shape}`;
    for (const [index, item] of value.entries()) {
      const isWrong = (key: string): boolean =>
        !isObject(item) || (typeof item[key] !== "string" && (required.includes(key) || item[key] != null));
      const wrong = ["text", "title", "url"].find(isWrong);
      if (wrong) return `an array of ${shape}, but the \`${wrong}\` of item ${index} is not a string`;
    }
    return undefined;
  };

const CHECKER: Record<keyof CheckerOptions, Rule> = {
  wiki: location,
  pages: texts("{ title, text, url? }", ["title", "text"]),
  quality: oneOf("fast", "accurate"),
  device: oneOf("auto", "cpu", "webgpu"),
  workers: rule(
    "a whole number from 1 to 16",
    (value) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= 16,
  ),
  models: location,
  contact: ofType("string"),
  fetch: ofType("function"),
  signal,
  onProgress: ofType("function"),
};

const strings = rule(
  "an array of strings",
  (value) => Array.isArray(value) && Array.from(value).every((item) => typeof item === "string"),
);
const isOffset = (value: unknown): boolean => typeof value === "number" && value >>> 0 === value;
const [string, boolean] = [ofType("string"), ofType("boolean")];

type Rules<Options> = Record<keyof Options, Rule>;

const CALLS = {
  verify: {
    topic: string,
    evidence: texts("{ title?, text }", ["text"]),
    explain: boolean,
    signal,
  } satisfies Rules<VerifyOptions>,
  check: {
    topic: string,
    format: oneOf("text", "markdown", "html"),
    within: rule("{ start, end }", (value) => isObject(value) && [value.start, value.end].every(isOffset)),
    explain: boolean,
    signal,
  } satisfies Rules<CheckOptions>,
  extract: { subject: string, properties: strings, signal } satisfies Rules<ExtractOptions>,
  extractPage: { properties: strings, audit: boolean, signal } satisfies Rules<ExtractPageOptions>,
  compare: { posts: boolean, signal } satisfies Rules<CompareOptions>,
  conflicts: { signal },
};

function check(options: unknown, rules: Record<string, Rule>): void {
  if (!isObject(options)) throw new DubitoError("invalid-option", "The options must be an object.");
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(rules, name)) {
      const known = Object.keys(rules).join(", ");
      throw new DubitoError("invalid-option", `There is no option \`${name}\`. The options are: ${known}.`);
    }
    const expected = value === undefined ? undefined : rules[name]?.(value);
    if (expected) throw new DubitoError("invalid-option", `\`${name}\` must be ${expected}.`);
  }
}

export function checkCheckerOptions(options: CheckerOptions): void {
  check(options, CHECKER);
  if (options.wiki && options.pages) throw new DubitoError("invalid-option", "Give `wiki` or `pages`, not both.");
}

export function checkHandlerOptions(options: HandlerOptions): void {
  const { wiki, contact, models, fetch } = CHECKER;
  check(options, {
    token: string,
    open: boolean,
    origins: strings,
    wiki,
    contact,
    deadline: rule("a number of seconds, up to 240", (value) => typeof value === "number" && value > 0 && value <= 240),
    models,
    fetch,
    cache: rule("a Cache", (value) => isObject(value) && "match" in value && "put" in value),
  } satisfies Rules<HandlerOptions>);
}

function checkGiven(call: keyof typeof CALLS, given: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(given)) {
    const expected = (call === "conflicts" ? strings : string)(value);
    if (expected) throw new DubitoError("invalid-input", `The ${name} must be ${expected}.`);
  }
}

/** `given` has the arguments before the options, by their names. */
export function checkArguments(call: keyof typeof CALLS, given: Record<string, unknown>, options: object): void {
  checkGiven(call, given);
  check(options, CALLS[call]);
}

/** The same for the fields of a JSON body, which cannot hold a signal. */
export function checkFields(call: keyof typeof CALLS, given: Record<string, unknown>, options: object): void {
  const { signal: _, ...rules } = CALLS[call];
  checkGiven(call, given);
  check(options, rules);
}

/** Only the fields that are used, since the rest may not survive the trip to a worker. */
export function copyTexts(items: readonly Partial<Page>[] | undefined): Partial<Page>[] | undefined {
  return items?.map(({ title, text, url }) => ({ title, text, url }));
}

/** In a page, a relative URL is relative to the page. */
export function toUrl(name: string, value: string | URL): URL {
  try {
    return new URL(value, globalThis.document?.baseURI ?? globalThis.location?.href);
  } catch {
    throw new DubitoError("invalid-option", `\`${name}\` is not a URL: ${value}`);
  }
}

// <script type="module" src=".../embed.js" data-check="article"></script>
import { createChecker } from "./checker.js";
import { DubitoError, fromPlain, reason, toPlain } from "./errors.js";
import { button } from "./page/dom.js";
import { Highlighter, type HighlightOptions, type Marked } from "./page/highlighter.js";
import { Overlay } from "./page/overlay.js";
import { packageFolder } from "./platform.js";
import type { CheckerOptions } from "./types.js";

const DISMISSED = "dubito-dismissed";
const MOST_DISMISSED = 500;

export interface EmbedOptions extends Omit<CheckerOptions, "signal">, Pick<HighlightOptions, "topic"> {
  /** A selector or an element. The default is the page's main content. */
  check?: string | Element | undefined;
  /** Downloads nothing until the reader clicks a button. The default is to wait where the browser asks to save data. */
  wait?: boolean | undefined;
}

/** The `detail` of `dubito:done`. */
export interface Done {
  findings: (Marked["finding"] & Pick<Marked, "sentence">)[];
  error?: DubitoError;
}

export interface Embedded {
  /** The first `dubito:done`. It never rejects: a failure is its `error`. */
  done: Promise<Done>;
  /** Removes the underlines, and frees the models. */
  stop(): void;
}

/** Storage may be forbidden or full. A dismissal then lasts as long as the page. */
function dismissals(add?: string): string[] {
  try {
    const stored: string[] = JSON.parse(localStorage.getItem(DISMISSED) ?? "[]").concat(add ?? []);
    if (add) localStorage.setItem(DISMISSED, JSON.stringify(stored.slice(-MOST_DISMISSED)));
    return stored;
  } catch {
    return [];
  }
}

function clicked(signal: AbortSignal): Promise<void> {
  const overlay = new Overlay();
  return new Promise((resolve) => {
    const end = (): void => resolve(overlay.hide(start));
    const start = Object.assign(button("Check the facts (downloads the models)", end), {
      className: "corner",
      lang: "en",
    });
    overlay.show(start);
    signal.addEventListener("abort", end);
  });
}

function announce(detail: Done): Done {
  if (detail.error) console.error(`Dubito: ${detail.error.message}`);
  document.dispatchEvent(new CustomEvent("dubito:done", { detail }));
  return detail;
}

const failure = (thrown: unknown): Done => ({ findings: [], error: fromPlain(toPlain(thrown)) });

/** Checks the page, and again what changes in it. `dubito:done` fires on `document` each time nothing is left to do. */
export function embed({ check, wait, topic, ...options }: EmbedOptions = {}): Embedded {
  const stopping = new AbortController();
  const { signal } = stopping;
  const start = async (onDone: (detail: Done) => void): Promise<void> => {
    if (!("highlights" in CSS))
      throw new DubitoError("engine-unavailable", "This browser has no CSS Custom Highlights.");
    if (typeof check === "string" && !CSS.supports(`selector(:is(${check}))`)) {
      throw new DubitoError("invalid-option", `\`check\` is not a selector: ${check}`);
    }
    if (wait ?? (navigator as { connection?: { saveData?: boolean } }).connection?.saveData) await clicked(signal);
    const checker = await createChecker({ ...options, signal });
    let wasDone = false;
    const highlighter = new Highlighter(checker, {
      target: check,
      topic,
      dismissed: dismissals(),
      onDismiss: dismissals,
      onChange({ progress, marked, error }) {
        const isDone = progress === 1 || error !== undefined;
        const findings = marked.map(({ sentence, finding }) => ({ ...finding, sentence }));
        if (isDone && !wasDone) onDone(announce(error ? { findings, error: fromPlain(error) } : { findings }));
        wasDone = isDone;
      },
    });
    signal.addEventListener("abort", () => {
      highlighter.stop();
      checker.dispose();
    });
  };
  const done = new Promise<Done>((resolve) => {
    signal.addEventListener("abort", () => resolve(failure(new DubitoError("aborted", "The embed was stopped."))));
    start(resolve).catch((thrown: unknown) => signal.aborted || resolve(announce(failure(thrown))));
  });
  return { done, stop: () => stopping.abort() };
}

async function fromScript({ dataset }: HTMLScriptElement): Promise<void> {
  const { check, topic, wiki, models, quality, device, contact, wait } = dataset;
  const read = async (url: string): Promise<unknown> => {
    try {
      return await (await fetch(url)).json();
    } catch (thrown) {
      throw new DubitoError("invalid-option", `\`data-pages\` gave no JSON from ${url}: ${reason(thrown)}`);
    }
  };
  const pages = dataset.pages === undefined ? undefined : await read(dataset.pages);
  const waits = wait === undefined ? undefined : wait !== "false";
  embed({
    check: check || undefined,
    topic,
    wiki,
    pages,
    models,
    quality,
    device,
    contact,
    wait: waits,
  } as EmbedOptions);
}

// A module has no `currentScript`, and a CDN may have redirected it.
const scripts = [...(globalThis.document?.querySelectorAll<HTMLScriptElement>("script[type=module][src]") ?? [])];
const home = packageFolder()?.href;
const own = scripts.find(
  ({ src, dataset }) => /\/embed\.js\b/.test(src) && ("check" in dataset || new URL(".", src).href === home),
);
if (own) fromScript(own).catch((thrown: unknown) => announce(failure(thrown)));

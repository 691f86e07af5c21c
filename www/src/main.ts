import { type Checker, type CheckerOptions, createChecker, DubitoError, type Progress } from "dubito";
import { type Source, showResult } from "./result.js";

const byId = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;
const form = byId<HTMLFormElement>("form");
const claim = byId<HTMLInputElement>("claim");
const sample = byId<HTMLInputElement>("sample");
const progress = byId<HTMLProgressElement>("progress");
const [result, failure, useSample] = [byId("result"), byId("failure"), byId("use-sample")];

const parameters = new URLSearchParams(location.search);
const wiki = parameters.get("wiki") ?? undefined;
const device = (parameters.get("device") ?? undefined) as CheckerOptions["device"];
const wikiHost = wiki && URL.canParse(wiki) ? new URL(wiki).host : wiki;
const isWikipedia = !wikiHost || wikiHost.endsWith(".wikipedia.org");
const WIKI: Source = { name: isWikipedia ? "Wikipedia" : `The wiki at ${wikiHost}`, isWikipedia };
const SAMPLE: Source = { name: "The sample collection", isWikipedia: false };

let loading: { checker: Promise<Checker>; cancel: AbortController } | undefined;
let checking = new AbortController();

function showStatus(text: string, bar?: Progress | "busy"): void {
  byId("status-text").textContent = text;
  progress.hidden = bar === undefined;
  if (typeof bar === "object") progress.value = bar.loaded / bar.total;
  else progress.removeAttribute("value");
}

async function load(signal: AbortSignal): Promise<Checker> {
  showStatus("Loading the models…", "busy");
  const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(0);
  const onProgress = (bar: Progress): void => {
    if (!signal.aborted) showStatus(`Loading the models: ${megabytes(bar.loaded)} of ${megabytes(bar.total)} MB`, bar);
  };
  const source = sample.checked ? { pages: await (await fetch("dubito/sample-pages.json")).json() } : { wiki };
  const checker = await createChecker({ ...source, device, signal, onProgress });
  signal.addEventListener("abort", () => checker.dispose());
  showStatus("");
  return checker;
}

/** The checker for the chosen source. One that failed to load is tried anew the next time. */
function currentChecker(): Promise<Checker> {
  if (!loading) {
    const cancel = new AbortController();
    loading = { checker: load(cancel.signal), cancel };
    loading.checker.catch(() => {
      if (cancel.signal.aborted) return;
      loading = undefined;
      showStatus("");
    });
  }
  return loading.checker;
}

async function check(): Promise<void> {
  checking.abort();
  checking = new AbortController();
  const [{ signal }, text] = [checking, claim.value];
  result.hidden = failure.hidden = true;
  try {
    const checker = await currentChecker();
    signal.throwIfAborted();
    showStatus("Checking…", "busy");
    const started = performance.now();
    showResult(result, await checker.verify(text, { signal }), sample.checked ? SAMPLE : WIKI);
    const seconds = ((performance.now() - started) / 1000).toFixed(2);
    showStatus(`Checked in ${seconds} s on this device's ${checker.device === "cpu" ? "CPU" : "GPU"}.`);
  } catch (error) {
    if (signal.aborted) return;
    showStatus("");
    byId("failure-text").textContent = (error as Error).message;
    useSample.hidden = !(error instanceof DubitoError && error.code.startsWith("wiki-"));
    failure.hidden = false;
  }
}

function changeSource(): void {
  checking.abort();
  loading?.cancel.abort();
  loading = undefined;
  showStatus("");
  result.hidden = failure.hidden = true;
  if (claim.value) void check();
}

byId("wiki-name").textContent = WIKI.name;
form.addEventListener("submit", (event) => {
  event.preventDefault();
  void check();
});
form.querySelector("fieldset")?.addEventListener("change", changeSource);
useSample.addEventListener("click", () => sample.click());
// The download waits for a sign that it is wanted, and then runs while the claim is typed.
claim.addEventListener("input", currentChecker, { once: true });
for (const example of byId("examples").querySelectorAll("button")) {
  example.addEventListener("click", () => {
    claim.value = example.textContent;
    void check();
  });
}

// The site's one checker, and the status line.
import { type Checker, type CheckerOptions, createChecker, DubitoError, type Progress } from "dubito";
import { byId, plainMessage } from "dubito/page";

export const sample = byId<HTMLInputElement>("sample");
const progress = byId<HTMLProgressElement>("progress");

const parameters = new URLSearchParams(location.search);
export const wiki = parameters.get("wiki") ?? undefined;
const device = (parameters.get("device") ?? undefined) as CheckerOptions["device"];

let loading: { checker: Promise<Checker>; cancel: AbortController } | undefined;
let working = new AbortController();

export function showStatus(text: string, share?: number | "busy"): void {
  byId("status-text").textContent = text;
  progress.hidden = share === undefined;
  if (typeof share === "number") progress.value = share;
  else progress.removeAttribute("value");
}

export function showFailure(error: Pick<DubitoError, "code" | "message">): void {
  showStatus("");
  byId("failure-text").textContent = plainMessage(error);
  byId("use-sample").hidden = !error.code?.startsWith("wiki-");
  byId("failure").hidden = false;
  byId("failure").scrollIntoView({ block: "nearest" });
}

async function load(signal: AbortSignal): Promise<Checker> {
  showStatus("Loading the models…", "busy");
  const megabytes = (bytes: number): string => (bytes / 1e6).toFixed(0);
  const onProgress = ({ loaded, total }: Progress): void => {
    if (!signal.aborted)
      showStatus(`Loading the models: ${megabytes(loaded)} of ${megabytes(total)} MB`, loaded / total);
  };
  const source = sample.checked ? { pages: await (await fetch("dubito/sample-pages.json")).json() } : { wiki };
  const checker = await createChecker({ ...source, device, signal, onProgress });
  signal.addEventListener("abort", () => checker.dispose());
  showStatus("");
  return checker;
}

/** The checker for the chosen source. One that failed to load is tried anew the next time. */
export function currentChecker(): Promise<Checker> {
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

export function stopWork(): void {
  working.abort();
  showStatus("");
  byId("failure").hidden = true;
}

export function dropChecker(): void {
  stopWork();
  loading?.cancel.abort();
  loading = undefined;
}

/** Ends the work before it. `work` gives what was done, for the status line, or keeps that line itself. */
export async function run(work: (checker: Checker, signal: AbortSignal) => Promise<string | undefined>): Promise<void> {
  stopWork();
  working = new AbortController();
  const { signal } = working;
  try {
    const checker = await currentChecker();
    signal.throwIfAborted();
    showStatus("Reading…", "busy");
    const started = performance.now();
    const done = await work(checker, signal);
    const seconds = ((performance.now() - started) / 1000).toFixed(2);
    if (done) showStatus(`${done} in ${seconds} s on this device's ${checker.device === "cpu" ? "CPU" : "GPU"}.`);
  } catch (error) {
    if (!signal.aborted)
      showFailure(error instanceof DubitoError ? error : { code: "internal", message: (error as Error).message });
  }
}

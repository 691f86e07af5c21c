// Holds the models for all tabs: in Chrome's offscreen document, which outlives the service worker, or in Firefox's
// background page.
import { type Checker, createChecker, type Finding } from "dubito";
import { DubitoError } from "../../pkg/src/errors.js";
import { Channel } from "../../pkg/src/rpc.js";
import { portOf } from "./client.js";
import { askBackground, type EngineMethods } from "./messages.js";
import { readSettings } from "./settings.js";

const IDLE_MS = 3 * 60_000;
/** Firefox ends a background page after 30 s without a call to the browser. */
const HEARTBEAT_MS = 10_000;
// An offscreen document has no storage, and a page's message does not reach the page itself.
const isOffscreen = chrome.storage === undefined;

let loaded: { key: string; checker: Promise<Checker> } | undefined;
let [calls, lastUse] = [0, Date.now()];

function free(): void {
  void loaded?.checker.then(
    (checker) => checker.dispose(),
    () => {},
  );
  loaded = undefined;
}

async function currentChecker(): Promise<Checker> {
  const { wiki, device, quality } = await (isOffscreen ? askBackground("settings") : readSettings());
  const key = JSON.stringify([wiki, device, quality]);
  if (loaded?.key !== key) {
    free();
    const own = { key, checker: createChecker({ wiki: wiki || undefined, device, quality }) };
    own.checker.catch(() => loaded === own && free());
    loaded = own;
  }
  return loaded.checker;
}

/** The package's errors are of its own class, which this bundle does not share. */
async function busy<T>(work: () => Promise<T>): Promise<T> {
  calls++;
  try {
    return await work();
  } catch (thrown) {
    const { code = "internal", message, retryAfter } = thrown as DubitoError;
    throw new DubitoError(code, message, { retryAfter });
  } finally {
    [calls, lastUse] = [calls - 1, Date.now()];
  }
}

chrome.runtime.onConnect.addListener((port) => {
  const checks = new Map<number, { controller: AbortController; findings?: AsyncGenerator<Finding> }>();
  const methods: EngineMethods = {
    open: ({ id, text, options }) =>
      busy(async () => {
        const own: NonNullable<ReturnType<typeof checks.get>> = { controller: new AbortController() };
        checks.set(id, own);
        own.findings = (await currentChecker()).check(text, { ...options, signal: own.controller.signal });
      }),
    next: (id) => busy(async () => (await checks.get(id)?.findings?.next())?.value),
    close(id) {
      checks.get(id)?.controller.abort();
      checks.delete(id);
    },
    extract: (text, signal) => busy(async () => (await currentChecker()).extract(text, { signal })),
    conflicts: (posts, signal) => busy(async () => (await currentChecker()).conflicts(posts, { signal })),
  };
  const channel = new Channel(portOf(port), methods);
  port.onDisconnect.addListener(() => {
    channel.close(new DubitoError("aborted", "The tab has gone."));
    for (const id of checks.keys()) methods.close(id);
  });
});

setInterval(() => {
  if (calls > 0 || Date.now() - lastUse < IDLE_MS) {
    if (loaded && !isOffscreen) void chrome.runtime.getPlatformInfo();
    return;
  }
  free();
  if (isOffscreen) close();
}, HEARTBEAT_MS);

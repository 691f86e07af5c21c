// What differs between a browser and Node.

import { toUrl } from "./options.js";
import type { Port } from "./rpc.js";

export interface Thread extends Port {
  /** Whether the thread keeps a Node process alive. */
  hold(busy: boolean): void;
  terminate(): void;
}

export interface Platform {
  inBrowser: boolean;
  cores(): number;
  /** Starts worker.js. */
  spawn(onCrash: (reason: string) => void): Thread;
  /** Inside that worker: the way back. */
  parent(): Port;
  /** Resolves after the messages that are waiting have been handled. */
  pause(): Promise<void>;
  locate(name: string, location: string | URL): URL;
  /** Reads a `file:` URL. */
  readFile?(url: URL): Promise<Uint8Array<ArrayBuffer>>;
  /** Imports a package, if it is installed. */
  importOptional?(name: string): Promise<void>;
}

interface Messenger {
  postMessage(message: unknown): void;
  onmessage: ((event: MessageEvent) => void) | null;
}

function portOf(messenger: Messenger): Port {
  return {
    send: (message) => messenger.postMessage(message),
    listen(handle) {
      messenger.onmessage = (event) => handle(event.data);
    },
  };
}

/**
 * Where the package's files are, unless a bundler has moved and renamed them. `import.meta.url` alone does not tell:
 * Vite makes it the app's own script, and webpack a path on the machine that built it.
 */
export function packageFolder(): URL | undefined {
  const known = new URL("./models/fast/manifest.json", import.meta.url);
  return known.pathname.endsWith("/models/fast/manifest.json") ? new URL("../..", known) : undefined;
}

function startWorker(): Worker {
  const folder = packageFolder();
  if (!folder || folder.origin === location.origin) {
    // Bundlers look for exactly this expression.
    return new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  }
  // A worker's script must be of the page's origin, but what it imports need not be.
  const script = `import ${JSON.stringify(new URL("worker.js", folder).href)};`;
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const worker = new Worker(url, { type: "module" });
  worker.addEventListener("message", () => URL.revokeObjectURL(url), { once: true });
  return worker;
}

const browser: Platform = {
  inBrowser: true,
  cores: () => navigator.hardwareConcurrency,
  spawn(onCrash) {
    const worker = startWorker();
    worker.onerror = (event) => {
      event.preventDefault();
      onCrash(event.message || "its worker script is missing, or the page's `worker-src` forbids it");
    };
    return { ...portOf(worker), hold() {}, terminate: () => worker.terminate() };
  },
  parent() {
    // A trap in wasm surfaces as a rejection, which would otherwise leave the page waiting for ever.
    addEventListener("unhandledrejection", (event) => reportError(event.reason));
    return portOf(globalThis as unknown as Messenger);
  },
  pause() {
    // A timer would be held to 4 ms.
    const { port1, port2 } = new MessageChannel();
    return new Promise((resolve) => {
      port1.onmessage = () => resolve(port1.close());
      port2.postMessage(null);
    });
  },
  locate: toUrl,
};

export async function currentPlatform(): Promise<Platform> {
  // An Electron page has `process` too.
  const inNode =
    globalThis.process?.versions?.node !== undefined && !("type" in process && process.type === "renderer");
  return inNode ? (await import("./node.js")).node : browser;
}

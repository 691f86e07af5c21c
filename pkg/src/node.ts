import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { parentPort, Worker } from "node:worker_threads";
import { DubitoError, reason } from "./errors.js";
import { toUrl } from "./options.js";
import type { Platform } from "./platform.js";

export const node: Platform = {
  inBrowser: false,
  cores: availableParallelism,
  spawn(onCrash) {
    // The program's own flags, such as --input-type, may not suit a worker.
    const worker = new Worker(new URL("./worker.js", import.meta.url), { execArgv: [] });
    worker.on("error", (error) => onCrash(reason(error)));
    worker.on("exit", () => onCrash("its worker stopped"));
    return {
      send: (message) => worker.postMessage(message),
      listen: (handle) => void worker.on("message", handle),
      hold: (busy) => (busy ? worker.ref() : worker.unref()),
      terminate: () => void worker.terminate(),
    };
  },
  parent: () => ({
    send: (message) => parentPort?.postMessage(message),
    listen: (handle) => void parentPort?.on("message", handle),
  }),
  pause: () => setImmediate(),
  locate: (name, location) =>
    location instanceof URL || /^(https?|file):/i.test(location) ? toUrl(name, location) : pathToFileURL(location),
  readFile: (url) => readFile(url),
  importOptional: (name) =>
    import(/* webpackIgnore: true */ /* @vite-ignore */ name).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ERR_MODULE_NOT_FOUND") throw new DubitoError("pack-damaged", `${name}: ${reason(error)}`);
    }),
};

// The isolate's one wasm memory. build.js has the wasm import it, and says why it never grows.
//
// The instance that follows a trap takes it over: the collector may be too slow to free the old one, and two would break
// the isolate's limit.
import { MEMORY_PAGES } from "./memory-size.js";

let memory: WebAssembly.Memory | undefined;
let lastExports: WebAssembly.Exports = {};

function replaced(): never {
  throw new Error("This instance has been replaced.");
}

/** Stands in for `WebAssembly.Instance`. */
export class SoleInstance {
  readonly exports: WebAssembly.Exports;

  constructor(module: WebAssembly.Module, imports: WebAssembly.Imports) {
    // A late callback must not run the old instance on the new one's memory.
    for (const name of Object.keys(lastExports)) lastExports[name] = replaced;
    if (memory) new Uint8Array(memory.buffer).fill(0);
    memory ??= new WebAssembly.Memory({ initial: MEMORY_PAGES, maximum: MEMORY_PAGES });
    lastExports = { ...new WebAssembly.Instance(module, { ...imports, edge: { memory } }).exports };
    this.exports = lastExports;
  }
}

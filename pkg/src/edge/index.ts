import { surroundingsFor } from "../checker.js";
import { chooseBuilds } from "../device.js";
import { handlerOn } from "./handler.js";
import type { Runtime } from "./runtime.js";
import type { Handler, HandlerOptions } from "./types.js";

export type * from "./types.js";

const BUILDS = {
  simd: () => [import("./simd.js"), new URL("../wasm/simd_bg.wasm", import.meta.url)] as const,
  relaxed: () => [import("./relaxed.js"), new URL("../wasm/relaxed_bg.wasm", import.meta.url)] as const,
};

async function packageRuntime({ models, fetch: given }: HandlerOptions): Promise<Runtime> {
  const { platform, store, fetch } = await surroundingsFor({ models, fetch: given });
  const [bindings, url] = BUILDS[(await chooseBuilds("cpu")).first as keyof typeof BUILDS]();
  const bind = (await bindings).default;
  const wasm = (await platform.readFile?.(url)) ?? (await (await globalThis.fetch(url)).arrayBuffer());
  return { bind, module: await WebAssembly.compile(wasm), pack: store, fetch, pause: platform.pause };
}

/**
 * Dubito's HTTP API as a `fetch` function. The models load at the first call, and run on the caller's thread.
 * Throws a `DubitoError` for a bad option.
 */
export function createHandler(options: HandlerOptions = {}): Handler {
  return handlerOn(() => packageRuntime(options), options);
}

// The bindings that wasm-bindgen writes to dist/wasm. All three builds have the same.
import type { Bindings } from "../engine.js";

declare const init: Bindings["init"];
export default init;
export declare const Engine: Pick<Bindings, "create">;

// The bindings that wasm-bindgen writes to dist/wasm. All three builds have the same.
import type { Bindings } from "../engine.js";

declare const init: Bindings["default"];
export default init;
export declare const Engine: Bindings["Engine"];
export declare const wikitext: Bindings["wikitext"];
export declare const pairs: Bindings["pairs"];
export declare const readPosts: Bindings["readPosts"];

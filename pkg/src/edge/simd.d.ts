// Written to dist/edge by `wrap_bindings` in scripts/edge.sh.
import type { Bind } from "./runtime.js";

declare const bind: Bind;
export default bind;

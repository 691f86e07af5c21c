// The engine's functions that need no models.
import { type Bindings, instantiate } from "../engine.js";
import { fromPlain, toPlain } from "../errors.js";
import { node } from "../node.js";

export async function withTools<T>(use: (tools: Bindings) => T): Promise<T> {
  const tools = await instantiate("simd", node);
  try {
    return use(tools);
  } catch (thrown) {
    throw fromPlain(toPlain(thrown));
  }
}

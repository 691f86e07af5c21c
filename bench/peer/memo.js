// Keeps slow results between runs.
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PEER } from "./bundle.js";

export const hashOf = (value) => createHash("sha256").update(JSON.stringify(value)).digest("hex");

/** Gives `remember(inputs, compute)`. The `inputs` must hold all that the result depends on. */
export function memo(name) {
  const file = join(PEER, `${name}.jsonl`);
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n") : [];
  const known = new Map(lines.slice(0, -1).map(JSON.parse));
  return async (inputs, compute) => {
    const key = hashOf(inputs);
    if (!known.has(key)) {
      known.set(key, await compute());
      appendFileSync(file, `${JSON.stringify([key, known.get(key)])}\n`);
    }
    return known.get(key);
  };
}

/** Calls `make` at the first use. */
export function lazy(make) {
  let made;
  return () => {
    made ??= make();
    return made;
  };
}

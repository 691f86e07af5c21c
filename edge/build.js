// Writes edge/dist from pkg/dist: the worker's script and wasm, and the fast pack as its static assets.
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { buildSync } from "esbuild";
import loadWabt from "wabt";
import { MEMORY_PAGES } from "./memory-size.js";

const at = (path) => resolve(import.meta.dirname, path);

/**
 * workerd counts a wasm memory that has grown as the next power of two, so growing past 64 MiB breaks its limit of 128.
 * One that starts at its full size is counted as it is. So the wasm imports such a memory, and the allocator's
 * `memory.grow` becomes a function that hands out its pages.
 */
async function withFixedMemory(wasm) {
  const [wabt, features] = [await loadWabt(), { relaxed_simd: true }];
  const text = wabt.readWasm(wasm, features).toText({});
  const [declaration, used] = /^ +\(memory \(;0;\) (\d+)\)$/m.exec(text);
  const grow = `
    (global $used (export "usedPages") (mut i32) (i32.const ${used}))
    (func $grow (param $more i32) (result i32)
      (if (i32.gt_u (local.get $more) (i32.sub (memory.size) (global.get $used))) (then (return (i32.const -1))))
      (global.get $used)
      (global.set $used (i32.add (global.get $used) (local.get $more))))`;
  const fixed = text
    .replace(declaration, "")
    .replace("(import ", `(import "edge" "memory" (memory ${MEMORY_PAGES} ${MEMORY_PAGES})) (import `)
    .replace(/^ +memory\.grow$/gm, "call $grow")
    .trimEnd();
  return wabt.parseWat("dubito.wat", `${fixed.slice(0, -1)}${grow})`, features).toBinary({}).buffer;
}

rmSync(at("dist"), { recursive: true, force: true });
buildSync({
  entryPoints: [at("worker.ts")],
  outdir: at("dist/worker"),
  bundle: true,
  format: "esm",
  external: ["./dubito.wasm"],
});
const wasm = readFileSync(at("../pkg/dist/wasm/relaxed_bg.wasm"));
writeFileSync(at("dist/worker/dubito.wasm"), await withFixedMemory(wasm));
cpSync(at("../pkg/dist/models/fast"), at("dist/assets"), { recursive: true });

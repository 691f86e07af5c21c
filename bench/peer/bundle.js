// Builds the peer's code as a site would ship it: minified, and with only the runtime that its device needs.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { CACHE } from "../../tests/support/wiki.js";

/** scripts/peer.sh installs the packages in its `js`, and exports the models to its `site/models`. */
export const PEER = join(CACHE, "peer");

const BUILDS = {
  // By default transformers.js loads the WebGPU runtime for any device, which is twice the size.
  wasm: { runtime: "ort-wasm-simd-threaded", alias: { "onnxruntime-web/webgpu": "onnxruntime-web/wasm" } },
  webgpu: { runtime: "ort-wasm-simd-threaded.asyncify" },
};

export async function bundlePeer() {
  const modules = join(PEER, "js/node_modules");
  for (const [device, { runtime, alias }] of Object.entries(BUILDS)) {
    await build({
      entryPoints: [join(import.meta.dirname, "worker.js")],
      outfile: join(PEER, "site", `${device}.js`),
      absWorkingDir: join(PEER, "js"),
      nodePaths: [modules],
      alias,
      conditions: ["onnxruntime-web-use-extern-wasm"],
      define: { RUNTIME: JSON.stringify(runtime) },
      bundle: true,
      minify: true,
      format: "esm",
    });
    for (const file of [`${runtime}.mjs`, `${runtime}.wasm`]) {
      copyFileSync(join(modules, "onnxruntime-web/dist", file), join(PEER, "site", file));
    }
  }
}

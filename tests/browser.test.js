// What only a browser has: the cache, the choice of device, and origins.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, beforeEach, test } from "node:test";
import { launch, listen, serve } from "./support/browser.js";
import { FALSE_CLAIM } from "./support/contract.js";
import { ROOT, SAMPLE_PAGES } from "./support/wiki.js";

const DIST = join(ROOT, "pkg/dist");
const manifest = JSON.parse(readFileSync(join(DIST, "models/fast/manifest.json"), "utf8"));
manifest.files = manifest.files.filter(({ lazy }) => !lazy);
const site = await serve(DIST);
const browser = await launch();
after(async () => {
  await browser.close();
  site.stop();
});

let page;
beforeEach(async () => {
  site.intercept = undefined;
  page = await browser.newPage();
  await page.goto(`${site.origin}/blank`);
});
afterEach(() => page.close());

/** The verdict and the device of a new checker, or its error's code. */
function verifyAnew(options = { device: "cpu" }, module = "/index.js") {
  site.requests.length = 0;
  const run = async ({ module, claim, options }) => {
    try {
      const checker = await (await import(module)).createChecker(options);
      const { verdict } = await checker.verify(claim);
      checker.dispose();
      return `${verdict} on ${checker.device}`;
    } catch (error) {
      return error.code ?? String(error);
    }
  };
  return page.evaluate(run, {
    module,
    claim: FALSE_CLAIM,
    options: { ...(options.wiki ? {} : { pages: SAMPLE_PAGES }), ...options },
  });
}

const requested = (pattern) => site.requests.filter((path) => pattern.test(path));
const cachedFiles = () =>
  page.evaluate(async () =>
    (await (await caches.open("dubito-packs")).keys()).map(({ url }) => url.split("/").at(-1)).sort(),
  );

/** Makes the page see a hardware GPU. The worker still gets the real one. */
const pretendHardware = () =>
  page.evaluate(() => {
    navigator.gpu.requestAdapter = async () => ({ info: { vendor: "acme", isFallbackAdapter: false } });
  });

/** Runs `code` in the WebGPU worker before the engine starts. */
function sabotageGpu(code) {
  site.intercept = (request, response) => {
    if (request.url !== "/wasm/webgpu.js") return false;
    response.setHeader("Content-Type", "text/javascript").end(`${code};\n${readFileSync(join(DIST, request.url))}`);
    return true;
  };
}

test("a pack is downloaded once, and then loads even when its server is down", async () => {
  assert.equal(await verifyAnew(), "refuted on cpu");
  assert.equal(requested(/models/).length, manifest.files.length + 1);
  assert.equal(await verifyAnew(), "refuted on cpu");
  assert.deepEqual(requested(/models/), ["/models/fast/manifest.json"]);
  site.intercept = (request) => request.url.includes("models") && request.socket.destroy();
  assert.equal(await verifyAnew(), "refuted on cpu");
});

test("a damaged file in the cache is replaced, and an older pack's files are removed", async () => {
  await verifyAnew();
  const { file } = manifest.files.at(-1);
  await page.evaluate(async (file) => {
    const cache = await caches.open("dubito-packs");
    await cache.put(`/models/fast/${file}`, new Response("rot"));
    await cache.put("/models/fast/layer-00.old.safetensors", new Response("old"));
  }, file);
  assert.equal(await verifyAnew(), "refuted on cpu");
  assert.deepEqual(requested(/safetensors/), [`/models/fast/${file}`]);
  assert.deepEqual(await cachedFiles(), ["manifest.json", ...manifest.files.map(({ file }) => file)].sort());
});

test("a damaged download is not cached, and what came before it is", async () => {
  site.intercept = (request, response) => request.url.includes("layer-05") && response.end("<html>Not here</html>");
  assert.equal(await verifyAnew(), "pack-damaged");
  const layers = (await cachedFiles()).map((file) => file.split(".")[0]);
  assert.ok(
    layers.includes("small-layer-00") && !layers.includes("small-layer-05") && !layers.includes("manifest"),
    `${layers}`,
  );
});

test("a pack loads without a cache", async () => {
  await page.evaluate(() => {
    caches.open = () => Promise.reject(new DOMException("No.", "SecurityError"));
  });
  assert.equal(await verifyAnew(), "refuted on cpu");
});

test("auto passes over a software GPU, and fetches only the relaxed SIMD build", async (t) => {
  const isSoftware = await page.evaluate(async () => (await navigator.gpu.requestAdapter()).info.isFallbackAdapter);
  if (!isSoftware) return t.skip("this machine has a real GPU");
  assert.equal(await verifyAnew({}), "refuted on cpu");
  assert.deepEqual(requested(/\.wasm$/), ["/wasm/relaxed_bg.wasm"]);
});

for (const [fault, code, error] of [
  [
    "does not start",
    "GPUAdapter.prototype.requestDevice = () => Promise.reject(new Error('No.'))",
    "device-unavailable",
  ],
  ["computes nothing", "GPUComputePassEncoder.prototype.dispatchWorkgroups = () => {}", "device-failed"],
  [
    "is lost",
    "const { createShaderModule } = GPUDevice.prototype; GPUDevice.prototype.createShaderModule = function (source) { this.destroy(); return createShaderModule.call(this, source) }",
    "device-failed",
  ],
]) {
  test(`a GPU that ${fault} is an error when asked for, and gives way to the CPU under auto`, {
    timeout: 300_000,
  }, async () => {
    sabotageGpu(code);
    assert.equal(await verifyAnew({ device: "webgpu" }), error);
    await pretendHardware();
    assert.equal(await verifyAnew({}), "refuted on cpu");
    assert.deepEqual(requested(/\.wasm$/), ["/wasm/webgpu_bg.wasm", "/wasm/relaxed_bg.wasm"]);
  });
}

test("a missing worker or wasm file is an error, not a hang", async () => {
  for (const file of ["/worker.js", "/wasm/relaxed_bg.wasm"]) {
    site.intercept = (request, response) => request.url === file && response.writeHead(404).end();
    assert.equal(await verifyAnew(), "engine-unavailable");
  }
});

test("the package works from another origin, and the wiki gets no cookie, referrer or preflight", async (t) => {
  const seen = [];
  const other = await listen((request, response) => {
    if (request.url.startsWith("/api.php")) {
      seen.push([request.method, request.headers.cookie, request.headers.referer]);
      return response.end('{"batchcomplete":true}');
    }
    response
      .writeHead(200, { "Content-Type": "text/html", "Set-Cookie": "session=secret" })
      .end("<title>Other</title>");
  });
  t.after(other.stop);
  site.intercept = (_, response) => void response.setHeader("Access-Control-Allow-Origin", "*");
  await page.goto(other.origin);
  assert.equal(
    await verifyAnew({ wiki: "/api.php", device: "cpu" }, `${site.origin}/index.js`),
    "not-enough-info on cpu",
  );
  assert.deepEqual(new Set(seen.map(String)), new Set(["GET,,"]));
});

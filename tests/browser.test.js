// What only a browser has: the cache, the choice of device, and origins.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, beforeEach, test } from "node:test";
import { launch, listen, serve } from "./support/browser.js";
import { FALSE_CLAIM } from "./support/contract.js";
import { crashes, SABOTAGE } from "./support/crashes.js";
import { eventually } from "./support/page.js";
import { ROOT, SAMPLE_PAGES } from "./support/wiki.js";

const DIST = join(ROOT, "pkg/dist");
const read = (path) => readFileSync(join(DIST, path));
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
const manifest = JSON.parse(read("/models/fast/manifest.json"));
manifest.files = manifest.files.filter(({ lazy }) => !lazy);
const WHOLE_PACK = ["manifest.json", ...manifest.files.map(({ file }) => file)].sort();
const shard = manifest.files.at(manifest.files.length >> 1);
const SHARD = `/models/fast/${shard.file}`;

const site = await serve(DIST);
const support = await serve(join(ROOT, "tests/support"));
support.intercept = (_, response) => void response.setHeader("Access-Control-Allow-Origin", "*");
const browser = await launch();
after(async () => {
  await browser.close();
  site.stop();
  support.stop();
});

let context;
let page;
async function openTab() {
  const tab = await context.newPage();
  await tab.goto(`${site.origin}/blank`);
  return tab;
}
beforeEach(async () => {
  site.intercept = undefined;
  context = await browser.newContext();
  page = await openTab();
});
afterEach(() => context.close());

/** The verdict and the device of a new checker, or its error's code. */
function verifyAnew(options = { device: "cpu" }, module = "/index.js", tab = page) {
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
  return tab.evaluate(run, {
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

/** The same, after checking that each is the pack's own file, byte for byte. */
async function soundlyCached() {
  const files = await cachedFiles();
  const hashOf = async (path) => {
    const bytes = await (await caches.match(path)).arrayBuffer();
    return [...new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))];
  };
  for (const path of files.map((file) => `/models/fast/${file}`)) {
    assert.equal(Buffer.from(await page.evaluate(hashOf, path)).toString("hex"), sha256(read(path)), path);
  }
  return files;
}

/** Makes the page see a hardware GPU. The worker still gets the real one. */
const pretendHardware = () =>
  page.evaluate(() => {
    navigator.gpu.requestAdapter = async () => ({ info: { vendor: "acme", isFallbackAdapter: false } });
  });

/** Each path is answered by its function, which gets the real file if there is one. */
function replace(answers) {
  site.intercept = ({ url }, response) => {
    answers[url]?.(response, existsSync(join(DIST, url)) && read(url));
    return url in answers;
  };
}

const prefixed = (code) => (response, script) =>
  response.setHeader("Content-Type", "text/javascript").end(`${code};\n${script}`);

/** Runs `code` in the WebGPU worker before the engine starts. */
const sabotageGpu = (code) => replace({ "/wasm/webgpu.js": prefixed(code) });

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
  assert.deepEqual(await soundlyCached(), WHOLE_PACK);
});

const flipped = (bytes) => bytes.map((byte, at) => (at === bytes.length >> 1 ? byte ^ 1 : byte));
const most = (bytes) => bytes.subarray(0, 0.95 * bytes.length);

for (const [fault, code, answer] of [
  [
    "is cut at 95%",
    "pack-unavailable",
    (response, bytes) =>
      response.writeHead(200, { "Content-Length": bytes.length }).write(most(bytes), () => response.destroy()),
  ],
  ["ends at 95% as if whole", "pack-damaged", (response, bytes) => response.end(most(bytes))],
  ["is a web page with status 200", "pack-damaged", (response) => response.end("<html>Not here</html>")],
  ["has a flipped byte", "pack-damaged", (response, bytes) => response.end(flipped(bytes))],
]) {
  test(`a download that ${fault} is an error and is not cached, and the next load goes on from there`, async () => {
    replace({ [SHARD]: answer });
    assert.equal(await verifyAnew(), code);
    const kept = await soundlyCached();
    assert.ok(kept.length > 0 && !kept.includes(shard.file) && !kept.includes("manifest.json"), `${kept}`);
    site.intercept = undefined;
    assert.equal(await verifyAnew(), "refuted on cpu");
    assert.deepEqual(
      kept.filter((file) => site.requests.includes(`/models/fast/${file}`)),
      [],
    );
  });
}

/** As `verifyAnew`, but once `isStuck` holds, the page's clock jumps by `seconds`. */
async function verifyAfter(seconds, isStuck) {
  await page.clock.install();
  const outcome = verifyAnew();
  await eventually(isStuck, true);
  await page.clock.runFor(1000 * seconds);
  return outcome;
}

for (const [what, path, seconds, code] of [
  ["the manifest", "/models/fast/manifest.json", 45, "pack-unavailable"],
  ["the wasm", "/wasm/relaxed_bg.wasm", 75, "engine-unavailable"],
]) {
  test(`a download of ${what} that goes silent is an error`, async () => {
    replace({ [path]: (response, bytes) => response.write(most(bytes)) });
    assert.equal(await verifyAfter(seconds, () => site.requests.includes(path)), code);
  });
}

test("a pack loads when the cache is absent or forbidden", async () => {
  await page.evaluate(() => {
    caches.open = () => Promise.reject(new DOMException("No.", "SecurityError"));
  });
  assert.equal(await verifyAnew(), "refuted on cpu");
  assert.equal(await page.evaluate(() => delete globalThis.caches && typeof caches), "undefined");
  assert.equal(await verifyAnew(), "refuted on cpu");
});

test("a pack loads when the cache never answers", async () => {
  await page.evaluate(() => {
    caches.open = () => new Promise(() => Object.assign(globalThis, { isAsked: true }));
  });
  assert.equal(await verifyAfter(15, () => page.evaluate(() => "isAsked" in globalThis)), "refuted on cpu");
});

test("a pack loads when the cache is full", async () => {
  const devtools = await context.newCDPSession(page);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin: site.origin, quotaSize: 8e6 });
  assert.equal(await verifyAnew(), "refuted on cpu");
  const kept = await soundlyCached();
  assert.ok(kept.length > 0 && kept.length < manifest.files.length, `${kept}`);
  assert.equal(await verifyAnew(), "refuted on cpu");
});

test("a load that is aborted ends its worker, and a new one right after it works", async () => {
  const abortHalfway = async (pages) => {
    const controller = new AbortController();
    const onProgress = ({ loaded, total }) => loaded > total / 2 && controller.abort();
    const { createChecker } = await import("/index.js");
    return createChecker({ pages, device: "cpu", signal: controller.signal, onProgress }).catch(({ code }) => code);
  };
  assert.equal(await page.evaluate(abortHalfway, SAMPLE_PAGES), "aborted");
  assert.equal(await verifyAnew(), "refuted on cpu");
  assert.deepEqual(await soundlyCached(), WHOLE_PACK);
  await eventually(() => page.workers().length, 0);
});

test("two tabs load at once", async () => {
  const other = await openTab();
  const outcomes = await Promise.all([page, other].map((tab) => verifyAnew(undefined, undefined, tab)));
  assert.deepEqual(outcomes, ["refuted on cpu", "refuted on cpu"]);
  assert.deepEqual(await soundlyCached(), WHOLE_PACK);
});

test("a new pack replaces the old one only once it has loaded, and only its new files are fetched", async () => {
  await verifyAnew();
  const next = JSON.parse(read("/models/fast/manifest.json"));
  const spec = next.files.find(({ name }) => name === "spec");
  const [old, bytes] = [spec.file, Buffer.from(`${read(`/models/fast/${spec.file}`)}\n`)];
  Object.assign(spec, { file: "spec.new.json", bytes: bytes.length, sha256: sha256(bytes) });
  const deploy = (body) =>
    replace({
      "/models/fast/manifest.json": (response) => response.end(JSON.stringify(next)),
      "/models/fast/spec.new.json": (response) => response.end(body),
    });

  deploy(flipped(bytes));
  assert.equal(await verifyAnew(), "pack-damaged");
  assert.deepEqual(await soundlyCached(), WHOLE_PACK);
  deploy(bytes);
  assert.equal(await verifyAnew(), "refuted on cpu");
  assert.deepEqual(requested(/models/), ["/models/fast/manifest.json", "/models/fast/spec.new.json"]);
  assert.deepEqual(await cachedFiles(), WHOLE_PACK.map((file) => (file === old ? spec.file : file)).sort());
});

for (const [name, policy, words] of [
  ["wasm", "script-src 'self'", /needs 'wasm-unsafe-eval'/],
  ["workers", "worker-src 'none'", /worker-src/],
]) {
  test(`a CSP that forbids ${name} is an error that names the rule, before the pack is fetched`, async () => {
    site.intercept = (_, response) => void response.setHeader("Content-Security-Policy", policy);
    await page.reload();
    const create = async (pages) =>
      (await import("/index.js")).createChecker({ pages }).catch(({ code, message }) => ({ code, message }));
    site.requests.length = 0;
    const { code, message } = await page.evaluate(create, SAMPLE_PAGES);
    assert.deepEqual([code, requested(/models/)], ["engine-unavailable", []]);
    assert.match(message, words);
  });
}

for (const name of Object.keys(crashes)) {
  test(name, { timeout: 60_000 }, async () => {
    replace({ "/worker.js": prefixed(SABOTAGE) });
    const run = async ({ name, module, pages }) =>
      (await import(module)).crashes[name]({ ...(await import("/index.js")), pages });
    await page.evaluate(run, { name, module: `${support.origin}/crashes.js`, pages: SAMPLE_PAGES });
  });
}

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

test("a GPU that is lost after the first finding leaves the rest to the CPU", { timeout: 300_000 }, async () => {
  sabotageGpu(`{
    const [{ requestDevice }, post] = [GPUAdapter.prototype, postMessage];
    let device;
    GPUAdapter.prototype.requestDevice = async function (options) {
      return (device = await requestDevice.call(this, options));
    };
    globalThis.postMessage = (message) => {
      post(message);
      if (message.value?.verdict) device.destroy();
    };
  }`);
  await pretendHardware();
  const run = async (text) => {
    const pages = [{ title: "Marie Curie", text: "Marie Curie was a chemist born in 1867." }];
    const checker = await (await import("/index.js")).createChecker({ pages });
    const found = [];
    for await (const { start, end, verdict } of checker.check(text)) {
      found.push([text.slice(start, end), verdict, checker.device]);
    }
    checker.dispose();
    return found;
  };
  const expected = [
    ["Marie Curie was a chemist.", "supported", "webgpu"],
    ["She was born in 1901.", "refuted", "cpu"],
  ];
  assert.deepEqual(await page.evaluate(run, expected.map(([sentence]) => sentence).join(" ")), expected);
});

test("a checker on the GPU can be made again after one was disposed of", { timeout: 300_000 }, async () => {
  const run = async (text) => {
    const { createChecker } = await import("/index.js");
    const options = { pages: [{ title: "Snow", text }], device: "webgpu" };
    (await createChecker(options)).dispose();
    const checker = await createChecker(options);
    return (await checker.compare(text, text).finally(() => checker.dispose())).relation;
  };
  assert.equal(await page.evaluate(run, "Snow is white."), "entailment");
  await eventually(() => page.workers().length, 0);
});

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

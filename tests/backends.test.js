// Each back end against PyTorch's float outputs, which models/train/reference.py recorded.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { launch, serve } from "./support/browser.js";
import { FALSE_CLAIM } from "./support/contract.js";
import { ROOT, SAMPLE_PAGES, startTestWiki } from "./support/wiki.js";

const reference = JSON.parse(readFileSync(new URL("reference.json", import.meta.url), "utf8"));

// The pooled vector's error as a share of its length, and the largest error of a logit.
// Both back ends have 8-bit weights. The CPU also has 7-bit or 8-bit activations.
const CPU = { vector: 0.1, logit: 0.5 };
const GPU = { vector: 0.08, logit: 0.5 };
// The second reader's weights are stored in fewer bits.
const SECOND = { vector: 0.3, logit: 1 };

const site = await serve(ROOT);
const browser = await launch();
const page = await browser.newPage();
await page.goto(`${site.origin}/blank`);
after(async () => {
  await browser.close();
  site.stop();
});

/** Runs in Node and in the page. */
async function outputsOf({ dist, build, pages, sequences, secondLengths = sequences.length }) {
  const [{ surroundingsFor }, { Session }] = await Promise.all([
    import(`${dist}/checker.js`),
    import(`${dist}/session.js`),
  ]);
  const session = new Session(build, await surroundingsFor({ pages, quality: "accurate" }));
  await session.ready;
  const selector = await session.call("run", { job: "selector", sequences });
  const verifier = await session.call("run", { job: "verifier", sequences });
  const second = await session.call("run", { job: "second", sequences: sequences.slice(0, secondLengths) });
  const extractor = await session.call("run", { job: "extractor", sequences: sequences.slice(0, secondLengths) });
  session.close(new Error("done"));
  return { selector, verifier, second, extractor };
}

function assertClose(t, outputs, tolerance) {
  assert.deepEqual(
    reference.sequences.map((tokens) => tokens.length),
    [1, 63, 65, 129, 512],
  );
  for (const [job, found] of Object.entries(outputs)) {
    const errors = found.map((output, index) => {
      const expected = reference[job][index];
      const differences = (part) => expected[part].map((value, at) => Math.abs(value - output[part][at]));
      const vector = Math.hypot(...differences("pooled")) / Math.hypot(...expected.pooled);
      return { length: reference.sequences[index].length, vector, logit: Math.max(...differences("logits")) };
    });
    const worst = (measure) => Math.max(...errors.map((error) => error[measure]));
    const allowed = job === "second" ? SECOND : tolerance;
    t.diagnostic(`${job}, largest errors: vector ${worst("vector").toFixed(3)}, logit ${worst("logit").toFixed(3)}`);
    assert.ok(worst("vector") <= allowed.vector && worst("logit") <= allowed.logit, JSON.stringify({ job, errors }));
  }
}

const input = { pages: SAMPLE_PAGES, sequences: reference.sequences };
const SLOW = { timeout: 1_200_000 };

test("plain SIMD in Node matches PyTorch", async (t) => {
  assertClose(t, await outputsOf({ ...input, dist: "../pkg/dist", build: "simd" }), CPU);
});

for (const [name, build, tolerance] of [
  ["plain SIMD", "simd", CPU],
  ["relaxed SIMD", "relaxed", CPU],
  ["WebGPU", "webgpu", GPU],
]) {
  test(`${name} in Chromium matches PyTorch`, SLOW, async (t) => {
    // In software, WebGPU needs minutes for the larger model's longer inputs.
    const secondLengths = build === "webgpu" ? 2 : undefined;
    assertClose(t, await page.evaluate(outputsOf, { ...input, dist: "/pkg/dist", build, secondLengths }), tolerance);
  });
}

test("a real claim gets the CPU's verdict and evidence on WebGPU", SLOW, async (t) => {
  const wiki = await startTestWiki();
  t.after(wiki.stop);
  const verify = async ({ claim, ...options }) => {
    const checker = await (await import("/pkg/dist/index.js")).createChecker(options);
    const result = await checker.verify(claim);
    checker.dispose();
    return { ...result, device: checker.device };
  };
  const cpu = await page.evaluate(verify, { claim: FALSE_CLAIM, wiki: wiki.api, device: "cpu" });
  const gpu = await page.evaluate(verify, { claim: FALSE_CLAIM, wiki: wiki.api, device: "webgpu" });
  assert.deepEqual([cpu.device, gpu.device, cpu.verdict, gpu.verdict], ["cpu", "webgpu", "refuted", "refuted"]);
  assert.deepEqual(gpu.evidence, cpu.evidence);
  assert.ok(Math.abs(gpu.scores.refuted - cpu.scores.refuted) < 0.05);
});

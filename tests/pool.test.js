// Further workers for long texts: they change the time, and nothing else.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { affordable } from "../pkg/dist/pool.js";
import { launch, serve } from "./support/browser.js";
import { ROOT, SAMPLE_PAGES } from "./support/wiki.js";

const site = await serve(join(ROOT, "pkg/dist"));
const browser = await launch();
after(async () => {
  await browser.close();
  site.stop();
});

const TEXT = SAMPLE_PAGES.map(({ text }) => text.replace(/\b18\d\d\b/g, (year) => year - 7)).join("\n\n");
const POSTS = Array.from(
  { length: 20 },
  (_, n) => `${n + 2} dead in ${["Halden flood", "Orla fire", "Pym crash", "Lome quake"][n % 4]}`,
);

/** Runs in the page. Gives the answers, and each worker's number of batches from another. */
async function answersWith({ pages, text, posts, workers, fault }) {
  const started = [];
  globalThis.Worker = class extends Worker {
    batches = 0;
    constructor(...given) {
      super(...given);
      started.push(this);
    }
    postMessage(message) {
      this.batches += message.call === "run";
      if (fault === "crash" && this.batches === 5) this.dispatchEvent(new ErrorEvent("error", { message: "Gone." }));
      super.postMessage(message);
    }
    terminate() {
      this.isEnded = true;
      super.terminate();
    }
  };
  if (fault === "no cache") caches.open = () => Promise.reject(new Error("No."));
  const checker = await (await import("/index.js")).createChecker({ pages, device: "cpu", workers });
  const answers = [await Array.fromAsync(checker.check(text.slice(0, 200)))];
  const forShortText = started.length;
  // The feed first: the workers have started by its end.
  answers.push(await checker.conflicts(posts), await Array.fromAsync(checker.check(text)));
  checker.dispose();
  return {
    answers,
    forShortText,
    batches: started.map((one) => one.batches),
    ended: started.every((one) => one.isEnded),
  };
}

async function run(options) {
  const page = await browser.newPage();
  await page.goto(`${site.origin}/blank`);
  site.requests.length = 0;
  const outcome = await page.evaluate(answersWith, { pages: SAMPLE_PAGES, text: TEXT, posts: POSTS, ...options });
  await page.close();
  assert.deepEqual([outcome.forShortText, outcome.ended], [1, true]);
  assert.equal(site.requests.filter((path) => path.includes("layer-00")).length, 1);
  return outcome;
}

const alone = await run({ workers: 1 });

test("one worker finds mistakes and conflicts by itself", () => {
  assert.deepEqual(alone.batches, [0]);
  assert.ok(alone.answers[1].length > 0 && alone.answers[2].some(({ dubious }) => dubious));
});

test("three workers share the work, and give the very same answers", async () => {
  const { answers, batches } = await run({ workers: 3 });
  assert.deepEqual(answers, alone.answers);
  assert.deepEqual(
    batches.map((count) => count > 0),
    [false, true, true],
  );
});

test("the work of a helper that crashes is done again", async () => {
  const { answers, batches } = await run({ workers: 2, fault: "crash" });
  assert.deepEqual([answers, batches], [alone.answers, [0, 5]]);
});

test("without a cache, no helper downloads the pack again", async () => {
  const { answers, batches } = await run({ workers: 2, fault: "no cache" });
  assert.deepEqual([answers, batches], [alone.answers, [0, 0]]);
});

test("the default keeps to the cores and to the memory budget", () => {
  assert.deepEqual(
    [affordable(2, 62e6), affordable(64, 62e6), affordable(8, 100e6), affordable(8, 230e6)],
    [2, 4, 2, 1],
  );
});

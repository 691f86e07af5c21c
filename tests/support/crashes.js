// Workers that fail in mid-call. This file runs in Node and in a page.
import { FALSE_CLAIM } from "./contract.js";
import { equal, fails, using } from "./expect.js";

// (module (func (export "trap") unreachable))
const TRAP = "AGFzbQEAAAABBAFgAAADAgEABwgBBHRyYXAAAAoFAQMAAAs=";

/** Put before worker.js. It strikes from inside the wasm, while that copies in a text which names the fault. */
export const SABOTAGE = `{
  const module = new WebAssembly.Module(Uint8Array.from(atob("${TRAP}"), (byte) => byte.charCodeAt(0)));
  const faults = {
    "Marie Curie must trap.": new WebAssembly.Instance(module).exports.trap,
    "Marie Curie must end.": () => (globalThis.process ? process.exit() : close()),
    "Marie Curie must spin.": () => { for (;;); },
  };
  const { charCodeAt } = String.prototype;
  String.prototype.charCodeAt = function (at) {
    if (at === 0 && Object.hasOwn(faults, this)) faults[this]();
    return charCodeAt.call(this, at);
  };
}`;

/** Gives `work` a checker, and a function that lets one of its intervals pass at once. */
async function withBeats(context, options, work) {
  const { setInterval, clearInterval } = globalThis;
  const beats = new Set();
  globalThis.setInterval = (beat) => beats.add(beat) && beat;
  globalThis.clearInterval = (beat) => beats.delete(beat);
  try {
    await using(context, { device: "cpu", models: context.models, ...options }, (checker) =>
      work(checker, () => [...beats].map((beat) => beat())),
    );
    equal(beats.size, 0);
  } finally {
    Object.assign(globalThis, { setInterval, clearInterval });
  }
}

const crash = (call, words, isSilent) => (context) =>
  withBeats(context, { pages: context.pages }, async (checker, beat) => {
    const calls = [call(checker), checker.verify(FALSE_CLAIM)];
    let isOver = false;
    const failed = Promise.all(calls.map((call) => fails(context, call, "internal", words))).finally(() => {
      isOver = true;
    });
    for (; isSilent && !isOver; beat()) await Promise.race([failed, new Promise((wake) => setTimeout(wake, 50))]);
    await failed;
    equal((await checker.verify(FALSE_CLAIM)).verdict, "refuted");
  });

export const crashes = {
  "a trap fails the calls under way, and the next call works": crash(
    (it) => it.verify("Marie Curie must trap."),
    /unreachable/,
  ),
  "so does a trap that is thrown straight at the worker's own code": crash(
    (it) => it.check("Marie Curie must trap.").next(),
    /crashed.*unreachable/,
  ),
  "so does a worker that ends without a word": crash(
    (it) => it.verify("Marie Curie must end."),
    /stopped|no answer/,
    true,
  ),
  "so does a worker that never returns": crash((it) => it.verify("Marie Curie must spin."), /no answer/, true),

  "a worker that only waits is left alone"(context) {
    const wiki = "http://127.0.0.1/silent/api.php";
    const silent = (url, init) => (url.startsWith(wiki) ? new Promise(() => {}) : fetch(url, init));
    return withBeats(context, { wiki, fetch: silent }, async (checker, beat) => {
      const controller = new AbortController();
      const waiting = fails(context, checker.verify(FALSE_CLAIM, { signal: controller.signal }), "aborted");
      for (let count = 0; count < 30; count++) {
        beat();
        await fails(context, checker.verify(""), "invalid-input");
      }
      controller.abort();
      await waiting;
    });
  },
};

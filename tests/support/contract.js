// What every host must do. The same files run in Node, in a page, and through a client against workerd.
// Each scenario gets { createChecker, DubitoError, checker, wiki, deadWiki, pages, models }, where `checker` is shared
// and reads `wiki`, and `models` is the URL of the packs.
import { check, equal, fails, using } from "./expect.js";
import { readingScenarios } from "./reading-contract.js";
import { textScenarios } from "./text-contract.js";

export const FALSE_CLAIM = "Damon Albarn's debut album was released in 2011";
const TRUE_CLAIM = "Marie Curie was born in Warsaw.";
const WHY = "His debut solo album, Everyday Robots, was released in 2014.";

const stillWorks = async (checker) => equal((await checker.verify(TRUE_CLAIM)).verdict, "supported");

export const scenarios = {
  ...textScenarios,
  ...readingScenarios,

  async "a false claim is refuted with the one sentence that says why"({ checker, wiki }) {
    const { evidence, scores, ...rest } = await checker.verify(FALSE_CLAIM);
    equal(rest, {
      claim: FALSE_CLAIM,
      verdict: "refuted",
      dubious: true,
      correction: { start: 43, end: 47, text: "2014" },
    });
    equal(evidence, [{ title: "Damon Albarn", text: WHY, url: new URL("/wiki/Damon_Albarn", wiki).href, revision: 2 }]);
    check(Math.abs(scores.supported + scores.refuted + scores.notEnoughInfo - 1) < 1e-5, scores);
  },

  async "a checker tells its device"({ checker }) {
    equal(checker.device, "cpu");
  },

  async "claims that run at once each get their own verdict"({ checker }) {
    const cases = [
      ["Damon Albarn's debut album was released in 2014", "supported"],
      ["Madame Curie won the Nobel Prize in Chemistry", "supported"],
      ["Mercury is a planet.", "supported"],
      ["Java is an island of Indonesia.", "supported"],
      ["canberra is the capital of australia", "supported"],
      ["THE EIFFEL TOWER IS IN PARIS", "supported"],
      ["The Eiffel Tower was completed in 1925", "refuted"],
      ["Björk was born in 1980.", "refuted"],
      ["Marie Curie liked to play chess", "not-enough-info"],
      ["Quibblesworth Pym invented the zither.", "not-enough-info"],
    ];
    const results = await Promise.all(cases.map(([claim]) => checker.verify(claim)));
    equal(
      results.map(({ claim, verdict }) => [claim, verdict]),
      cases,
    );
    check(
      results.every(({ verdict, dubious }) => verdict === "refuted" || !dubious),
      results,
    );
  },

  async "when the leads do not suffice, the whole page is read, and then a page that it names"({ checker }) {
    for (const [claim, verdict, ...texts] of [
      ["The Orla Tunnel is 310 m long.", "supported", "Length: 310 m (1,020 ft)."],
      ["The Orla Tunnel was closed by a flood in 1995.", "refuted", "A flood closed the tunnel in 1967."],
      [
        "The designer of the Orla Tunnel was born in Bergen.",
        "supported",
        "It was designed by Tove Aasen.",
        "She was born in Bergen.",
      ],
    ]) {
      const result = await checker.verify(claim);
      equal([result.verdict, ...result.evidence.map(({ text }) => text)], [verdict, ...texts]);
    }
  },

  async "the accurate pack reads a claim again before it is flagged"(context) {
    await using(context, { wiki: context.wiki, quality: "accurate", device: "cpu" }, async (checker) => {
      const { dubious, stages } = await checker.verify(FALSE_CLAIM, { explain: true });
      check(dubious && stages.readings.second.scores.refuted > 0.9, stages.readings);
    });
  },

  async "a topic says what a claim is about"({ checker }) {
    const { verdict, evidence } = await checker.verify("It was first published in 1818.", { topic: "Frankenstein" });
    equal([verdict, evidence[0].title], ["supported", "Frankenstein"]);
  },

  async "given evidence outweighs the wiki"({ checker }) {
    const text = "Marie Curie was born in Lisbon.";
    const result = await checker.verify(TRUE_CLAIM, { evidence: [{ text: `The weather was fine. ${text}` }] });
    equal([result.verdict, result.evidence], ["refuted", [{ title: "", text }]]);
    equal((await checker.verify(TRUE_CLAIM, { evidence: [] })).verdict, "not-enough-info");
  },

  async "explain shows each stage"({ checker }) {
    const { stages, evidence } = await checker.verify(FALSE_CLAIM, { explain: true });
    equal([stages.pages[0], stages.ranked[0].sentence], ["Damon Albarn", evidence[0]]);
    check(
      stages.ranked.every(({ relevance }, index) => relevance >= (stages.ranked[index + 1]?.relevance ?? 0)),
      stages,
    );
    check(stages.readings.judged.sufficiency >= 0.5 && stages.memoryBytes > 0, stages);
  },

  async "own pages need no wiki, and loading reports its progress"(context) {
    const [urls, steps] = [[], []];
    const spy = (url, init) => urls.push(url) && fetch(url, init);
    const pages = context.pages.map((page) => ({ ...page, url: `/docs/${page.title}`, render() {} }));
    await using(context, { pages, fetch: spy, onProgress: (step) => steps.push(step) }, async (checker) => {
      equal((await checker.verify(FALSE_CLAIM)).evidence, [
        { title: "Damon Albarn", text: WHY, url: "/docs/Damon Albarn" },
      ]);
    });
    check(
      urls.every((url) => url.includes("/models/fast/")),
      urls,
    );
    check(steps.length > 10 && steps.every(({ loaded }, index) => loaded >= (steps[index - 1]?.loaded ?? 0)), steps);
    equal([steps[0].loaded, steps.at(-1).loaded], [0, steps[0].total]);
  },

  async "only names and keywords go to the wiki, anonymously, and once"(context) {
    const sent = [];
    const spy = (url, init) => {
      if (url.startsWith(context.wiki)) sent.push([url, init]);
      return fetch(url, init);
    };
    await using(context, { wiki: context.wiki, fetch: spy }, async (checker) => {
      await Promise.all([checker.verify(FALSE_CLAIM), checker.verify(FALSE_CLAIM)]);
      await checker.verify(FALSE_CLAIM);
    });
    const asked = sent
      .map(([url]) => new URL(url).searchParams)
      .map((query) => query.get("titles") ?? query.get("gsrsearch"));
    equal(asked.sort(), ["Damon Albarn", "damon albarn"]);
    for (const [, { credentials, referrerPolicy }] of sent)
      equal([credentials, referrerPolicy], ["omit", "no-referrer"]);
  },

  async "bad input is refused clearly, and the checker goes on"(context) {
    const { checker } = context;
    for (const [claim, options, code, words] of [
      ["", {}, "invalid-input", /no words/],
      [" \n?! ", {}, "invalid-input", /no words/],
      ["\ud800", {}, "invalid-input", /no words/],
      [undefined, {}, "invalid-input", /string/],
      [42, {}, "invalid-input", /string/],
      ["word ".repeat(201), {}, "input-too-large", /limit is 1000/],
      ["ж ʬ ".repeat(240), {}, "input-too-large", /word pieces/],
      [TRUE_CLAIM, { topic: "x".repeat(301) }, "input-too-large", /topic/],
      [TRUE_CLAIM, { evidence: [{ text: "word ".repeat(40_001) }] }, "input-too-large", /evidence/],
      [TRUE_CLAIM, { evidence: ["text"] }, "invalid-option", /item 0/],
      [TRUE_CLAIM, { topik: "Curie" }, "invalid-option", /topik/],
    ]) {
      await fails(context, checker.verify(claim, options), code, words);
    }
    await stillWorks(checker);
  },

  async "what only a program can pass is refused too"(context) {
    const { checker } = context;
    await fails(context, checker.verify("word ".repeat(1e7)), "input-too-large", /limit is 1000/);
    await fails(context, checker.check("word ".repeat(400_001)).next(), "input-too-large", /limit is 2000000/);
    await fails(context, checker.verify(TRUE_CLAIM, { signal: true }), "invalid-option", /AbortSignal/);
    await fails(context, checker.verify(TRUE_CLAIM, null), "invalid-option", /object/);
    await stillWorks(checker);
  },

  async "odd text gets a right answer"({ checker }) {
    for (const claim of [
      `${TRUE_CLAIM} \ud83d`,
      `\udc00 ${TRUE_CLAIM}`,
      `\ufeff  Marie\tCurie was\r\nborn in Warsaw. 🙂`,
    ]) {
      const result = await checker.verify(claim);
      equal([result.claim, result.verdict], [claim, "supported"]);
    }
    const evidence = [{ title: "\ud800", text: `${"x".repeat(5000)} ${"and so on, ".repeat(500)}\n\n${TRUE_CLAIM}` }];
    equal((await checker.verify(TRUE_CLAIM, { evidence })).verdict, "supported");
  },

  async "bad options are refused before any download"(context) {
    const fetch = () => check(false, "a request");
    for (const [options, words] of [
      [{ device: "tpu" }, /"auto", "cpu", "webgpu"/],
      [{ quality: "best" }, /quality/],
      [{ workers: 1.5 }, /whole number/],
      [{ wikki: context.wiki }, /wikki/],
      [{ wiki: "ftp://127.0.0.1/api.php" }, /api\.php/],
      [{ wiki: "http://" }, /not a URL/],
      [{ wiki: context.wiki, pages: context.pages }, /not both/],
      [{ pages: [{ title: "No text" }] }, /`text` of item 0/],
      [{ pages: [] }, /no text/],
      [{ contact: "a@example.org\nCookie: x" }, /contact/],
      [{ onProgress: "yes" }, /function/],
    ]) {
      await fails(
        context,
        context.createChecker({ ...options, models: context.models, fetch }),
        "invalid-option",
        words,
      );
    }
  },

  async "a damaged pack is refused, and a sound one then loads"(context) {
    const flip = (bytes) => bytes.map((byte, index) => (index === 5000 ? byte ^ 1 : byte));
    // Another folder's name, so that a browser's cache has none of these files.
    const options = (file, answer) => ({
      pages: context.pages,
      models: `${context.models}/../elsewhere`,
      async fetch(url, init) {
        const response = await fetch(url.replace("/elsewhere/", "/models/"), init);
        return url.includes(file) ? answer(new Uint8Array(await response.arrayBuffer())) : response;
      },
    });
    for (const [file, answer, code, words] of [
      ["layer-01", (bytes) => new Response(flip(bytes)), "pack-damaged", /layer-01.*hash/],
      ["layer-01", (bytes) => new Response(bytes.slice(0, -100)), "pack-damaged", /layer-01.*bytes/],
      ["layer-01", () => new Response("", { status: 404 }), "pack-unavailable", /layer-01.*404/],
      ["manifest", () => new Response("<html>"), "pack-damaged", /manifest/],
      ["manifest", () => Response.json({ format: 99 }), "pack-unsupported", /99/],
    ]) {
      await fails(context, context.createChecker(options(file, answer)), code, words);
    }
    await using(context, options("no file"), stillWorks);
    await fails(
      context,
      context.createChecker({ pages: context.pages, models: `${context.models}/none`, quality: "accurate" }),
      "pack-unavailable",
      /accurate/,
    );
  },

  async "an unreachable wiki is an error and not missing evidence"(context) {
    await using(context, { wiki: context.deadWiki }, async (checker) => {
      await fails(context, checker.verify(TRUE_CLAIM), "wiki-unreachable", /127\.0\.0\.1/);
      equal((await checker.verify(TRUE_CLAIM, { evidence: [{ text: TRUE_CLAIM }] })).verdict, "supported");
    });
  },

  async "a rate-limited wiki is waited for, or is an error that says how long"(context) {
    const waits = ["1"];
    const limited = (url, init) =>
      url.startsWith(context.wiki) && waits.length > 0
        ? new Response("Too many requests", { status: 429, headers: { "Retry-After": waits.shift() } })
        : fetch(url, init);
    await using(context, { wiki: context.wiki, fetch: limited }, async (checker) => {
      await stillWorks(checker);
      waits.push("600");
      equal((await fails(context, checker.verify(FALSE_CLAIM), "wiki-rate-limited")).retryAfter, 600);
    });
  },

  async "cancelling a check stops its requests, and disposing ends the checker"(context) {
    let hanging = [];
    let onRequest;
    const hang = (url, init) => {
      if (!url.startsWith(context.wiki) || !hanging) return fetch(url, init);
      hanging.push(new Promise((resolve) => init.signal.addEventListener("abort", resolve)));
      onRequest();
      return new Promise(() => {});
    };
    const checker = await context.createChecker({ wiki: context.wiki, fetch: hang });
    const controller = new AbortController();
    onRequest = () => controller.abort("enough");
    equal((await fails(context, checker.verify(TRUE_CLAIM, { signal: controller.signal }), "aborted")).cause, "enough");
    await Promise.all(hanging);
    await fails(context, checker.verify(TRUE_CLAIM, { signal: controller.signal }), "aborted");
    hanging = undefined;
    await stillWorks(checker);

    hanging = [];
    onRequest = () => checker.dispose();
    await fails(context, checker.verify(FALSE_CLAIM), "disposed");
    await Promise.all(hanging);
    await fails(context, checker.verify(TRUE_CLAIM), "disposed");
    checker.dispose();
  },

  async "loading can be cancelled"(context) {
    const controller = new AbortController();
    const onProgress = ({ loaded, total }) => loaded > total / 2 && controller.abort();
    await fails(
      context,
      context.createChecker({ pages: context.pages, signal: controller.signal, onProgress }),
      "aborted",
    );
    await fails(context, context.createChecker({ pages: context.pages, signal: controller.signal }), "aborted");
  },
};

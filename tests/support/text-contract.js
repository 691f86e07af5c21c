// The contract's scenarios for `check`.
import { check, equal, fails, using } from "./expect.js";

const ARTICLE = `🙂 Who was Marie Curie? I love her story.

Marie Curie (7 November 1867 – 4 July 1934) was a physicist and chemist. She was born in Vienna and moved to Paris in 1891.[2] It is a myth that Curie was born in 1950.

Marie Curie ist in Wien geboren und war eine sehr bekannte Malerin.

Damon Albarn is an English singer. His debut solo album was released in 2011. The company was founded in 1800.`;

async function all(findings) {
  const found = [];
  for await (const finding of findings) found.push(finding);
  return found;
}

const slice = (text, { start, end }) => text.slice(start, end);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const manySubjects = Array.from({ length: 400 }, (_, n) => `Orla Lake ${n} is in Finland.`).join(" ");

export const textScenarios = {
  async "a text's claims are found, flagged and corrected, at their offsets"({ checker }) {
    const findings = await all(checker.check(ARTICLE));
    equal(
      findings.map((found) => [
        slice(ARTICLE, found),
        found.dubious ? "dubious" : (found.error?.code ?? found.verdict),
      ]),
      [
        ["Marie Curie (7 November 1867 – 4 July 1934) was a physicist and chemist.", "supported"],
        ["She was born in Vienna and moved to Paris in 1891.", "dubious"],
        ["Marie Curie ist in Wien geboren und war eine sehr bekannte Malerin.", "not-english"],
        ["Damon Albarn is an English singer.", "supported"],
        ["His debut solo album was released in 2011.", "dubious"],
        ["The company was founded in 1800.", "not-enough-info"],
      ],
    );
    equal(
      findings
        .filter(({ dubious }) => dubious)
        .map(({ claim, correction }) => [
          claim,
          slice(claim, correction),
          slice(ARTICLE, correction.source),
          correction.text,
        ]),
      [
        ["Marie Curie was born in Vienna.", "Vienna", "Vienna", "Warsaw"],
        ["Damon Albarn's debut solo album was released in 2011.", "2011", "2011", "2014"],
      ],
    );
  },

  async "a topic stands for a text's first pronoun, and markup keeps its offsets"({ checker }) {
    const html = "<p>It <b>is</b> in&nbsp;<i>Rome</i>.</p>";
    const [found] = await all(checker.check(html, { topic: "Eiffel Tower", format: "html" }));
    equal([found.dubious, slice(html, found), slice(html, found.correction.source)], [true, html.slice(3, -4), "Rome"]);
    equal((await all(checker.check(html, { format: "html" })))[0].verdict, "not-enough-info");
    equal(await all(checker.check(" \n")), []);
  },

  async "a text's own definition tells which of two namesakes it means"({ checker }) {
    for (const text of [
      "Mercury is a planet. It has no moons.",
      "Mercury is a chemical element. It is liquid at room temperature.",
    ]) {
      equal(
        (await all(checker.check(text))).map(({ verdict }) => verdict),
        ["supported", "supported"],
      );
    }
  },

  async "a correction's offsets are into the claim as it was given"({ checker }) {
    const claim = "🙂  THE EIFFEL TOWER WAS COMPLETED\nIN 1925";
    const { correction } = await checker.verify(claim);
    equal([slice(claim, correction), correction.text], ["1925", "1889"]);
    equal((await checker.verify("The Eiffel Tower was not completed in 1889.")).correction, undefined);
  },

  async "each page is read once, and a caller may verify between findings"(context) {
    const urls = [];
    const counting = (url, init) => {
      if (url.startsWith(context.wiki)) urls.push(url);
      return fetch(url, init);
    };
    await using(context, { wiki: context.wiki, fetch: counting }, async (checker) => {
      const text = "Marie Curie was a chemist. She was born in Warsaw. Curie discovered radium. ".repeat(3);
      for await (const { verdict } of checker.check(text)) {
        equal(verdict, "supported");
        equal((await checker.verify("Ice is cold.", { evidence: [{ text: "Ice is cold." }] })).verdict, "supported");
      }
      check(urls.length <= 3, urls);
    });
  },

  async "a claim that the wiki fails on is unchecked, and the rest go on"(context) {
    const failing = (url, init) => (/gsrsearch=.*pym/.test(url) ? new Response("", { status: 403 }) : fetch(url, init));
    await using(context, { wiki: context.wiki, fetch: failing }, async (checker) => {
      const findings = await all(checker.check("Quibblesworth Pym invented the zither. Canberra is in Australia."));
      equal(
        findings.map(({ verdict, dubious, error }) => [verdict, dubious, error?.code]),
        [
          ["unchecked", false, "wiki-error"],
          ["supported", false, undefined],
        ],
      );
    });
  },

  async "cancelling a text, or leaving its loop, stops its requests"(context) {
    let requests = 0;
    const counting = (url, init) => {
      requests += url.startsWith(context.wiki);
      return fetch(url, init);
    };
    const hasStopped = async () => {
      await pause(300);
      const before = requests;
      await pause(700);
      equal(requests, before);
    };
    await using(context, { wiki: context.wiki, fetch: counting }, async (checker) => {
      const controller = new AbortController();
      const findings = checker.check(manySubjects, { signal: controller.signal });
      await findings.next();
      controller.abort();
      await hasStopped();
      await fails(context, findings.next(), "aborted");
      for await (const _ of checker.check(manySubjects.replaceAll("Orla", "Keld"))) break;
      await hasStopped();
      check(requests < 60, requests);
    });
  },

  async "a bad text or an oversized topic is refused"(context) {
    const { checker } = context;
    await fails(context, all(checker.check(7)), "invalid-input", /text must be a string/);
    await fails(context, all(checker.check("A text.", { format: "pdf" })), "invalid-option", /format/);
    await fails(context, all(checker.check("A text.", { topic: "x".repeat(301) })), "input-too-large", /topic/);
  },
};

// The contract's scenarios for `extract`, `compare` and `conflicts`.
import { check, equal, fails, using } from "./expect.js";

const FILM =
  "🎬 Harrow Lane is a 2011 British thriller film directed by Ivo Maresh. It stars Tom Aske, Ilse Varga and Dan Okoye.";
const PERSON =
  "Zoë Brandt (4 May 1932 – 9 March 2011) was a Finnish politician. She was mayor of Turku from 1997 to 2004.";
const FILLER = "The weather was mild that year, and the harvest was good. ";

/** The values of each property, after a check of their offsets. */
function table(text, facts) {
  const values = {};
  for (const { property, value, start, end, confidence } of facts) {
    check(text.slice(start, end) === value && confidence > 0 && confidence <= 1, { value, start, end, confidence });
    values[property] = [...(values[property] ?? []), value];
  }
  return values;
}

export const readingScenarios = {
  async "any property gets its values, whole, and none where the text is silent"({ checker }) {
    equal(table(FILM, await checker.extract(FILM, { properties: ["Directed by", "starring", "composer", "budget"] })), {
      "Directed by": ["Ivo Maresh"],
      starring: ["Tom Aske", "Ilse Varga", "Dan Okoye"],
    });
    equal(
      table(
        PERSON,
        await checker.extract(PERSON, { properties: ["birth_date", "Date of death", "termInOffice", "spouse"] }),
      ),
      {
        birth_date: ["4 May 1932"],
        "Date of death": ["9 March 2011"],
        termInOffice: ["1997 to 2004"],
      },
    );
  },

  async "without properties, the subject's kind chooses them"({ checker }) {
    const [film, person] = [table(FILM, await checker.extract(FILM)), table(PERSON, await checker.extract(PERSON))];
    equal([film.name, film.director, film.genre], [["Harrow Lane"], ["Ivo Maresh"], ["thriller"]]);
    equal([person.name, person["birth date"], person.nationality], [["Zoë Brandt"], ["4 May 1932"], ["Finnish"]]);
  },

  async "a fact is found at the end of a long text"({ checker }) {
    const text = `${PERSON} ${FILLER.repeat(60)}Brandt married the painter Nils Ravn in 1960.`;
    equal(table(text, await checker.extract(text, { properties: ["spouse"] })), { spouse: ["Nils Ravn"] });
  },

  async "a page's infobox is held against its prose"(context) {
    const options = { properties: ["architect"], audit: true };
    const { text, facts, disagreements } = await context.checker.extractPage("Keld Lighthouse", options);
    equal(table(text, facts), { architect: ["Nils Ravn"] });
    equal(disagreements, [{ property: "Built", infobox: "1884", prose: "1902", sentence: "It was built in 1902." }]);
    await fails(context, context.checker.extractPage("Keld Windmill"), "page-not-found", /no page/);
    await fails(context, context.checker.extractPage("Java"), "page-not-found", /several pages/);
  },

  async "the extractor is fetched when it is first used, and again after a failure"(context) {
    await globalThis.caches?.delete("dubito-packs");
    let asked = 0;
    const flaky = (url, init) =>
      url.includes("/extractor.") && ++asked === 1 ? new Response("", { status: 500 }) : fetch(url, init);
    await using(context, { pages: context.pages, models: context.models, fetch: flaky }, async (checker) => {
      equal(asked, 0);
      await fails(context, checker.extract(FILM), "pack-unavailable");
      const both = await Promise.all([1, 2].map(() => checker.extract(FILM, { properties: ["director"] })));
      equal([both.flat().map(({ value }) => value), asked], [["Ivo Maresh", "Ivo Maresh"], 2]);
    });
  },

  async "two texts are compared, however long the first"({ checker }) {
    for (const [text, hypothesis, relation] of [
      [PERSON, "Zoë Brandt was a mayor.", "entailment"],
      [PERSON, "Zoë Brandt died in 1960.", "contradiction"],
      [PERSON, "Zoë Brandt owned a boat.", "unknown"],
      [`${FILLER.repeat(200)}The bridge was closed in 1990.`, "The bridge closed in 1990.", "entailment"],
    ]) {
      const found = await checker.compare(text, hypothesis);
      equal([hypothesis, found.relation], [hypothesis, relation]);
      check(Math.abs(Object.values(found.scores).reduce((sum, score) => sum + score) - 1) < 1e-5, found);
    }
  },

  async "posts are compared in either order, by what they report"({ checker }) {
    const post = "BREAKING: 12 dead after tram crash in #NewHalden, police say http://x.example/1";
    for (const [other, relation] of [
      ["RT @desk: Twelve people killed as tram derails in New Halden 😢", "entailment"],
      ["New Halden tram crash death toll is 30", "contradiction"],
      ["Mayor of New Halden to speak at noon", "unknown"],
      ["Reports that 12 are dead after the New Halden tram crash are false", "contradiction"],
      ["Reports that 30 are dead after the New Halden tram crash are false", "unknown"],
      ["Are 30 really dead after the New Halden tram crash?", "unknown"],
    ]) {
      const [forth, back] = await Promise.all([
        checker.compare(post, other, { posts: true }),
        checker.compare(other, post, { posts: true }),
      ]);
      equal([other, forth.relation, forth], [other, relation, back]);
    }
  },

  async "a feed's conflicts are found, and doubt is not assertion"({ checker }) {
    const posts = [
      "12 dead after tram crash in New Halden",
      "Lovely sunset over the bay tonight",
      "It is unclear whether 50 are dead after the New Halden tram crash",
      "Tram crash in New Halden leaves 30 dead, officials say",
      "RT @desk: 12 dead after tram crash in New Halden",
      "http://x.example/photo",
      "5 passengers rescued after tram crash in New Halden",
    ];
    const found = await checker.conflicts(posts);
    equal(
      found.map(({ a, b }) => [a, b]),
      [
        [0, 3],
        [3, 4],
      ],
    );
    equal(found[0].posts, [posts[0], posts[3]]);
    equal(await checker.conflicts([]), []);
  },

  async "bad input to these calls is refused with its cause"(context) {
    const { checker } = context;
    await fails(context, checker.extract(" "), "invalid-input", /text has no words/);
    await fails(context, checker.extract(FILM, { properties: "director" }), "invalid-option", /array of strings/);
    await fails(context, checker.extract(FILM, { properties: ["_"] }), "invalid-input", /property has no words/);
    await fails(
      context,
      checker.extract(FILM, { properties: Array(101).fill("a") }),
      "input-too-large",
      /101 properties/,
    );
    await fails(context, checker.compare("A text.", ""), "invalid-input", /hypothesis has no words/);
    await fails(context, checker.conflicts(["A post", " "]), "invalid-input", /index 1 is empty/);
    await fails(context, checker.conflicts("A post"), "invalid-input", /array of strings/);
    await fails(context, checker.conflicts(Array(20_001).fill("A post")), "input-too-large", /20001 posts/);
    await fails(context, checker.conflicts(["A post"], { signal: AbortSignal.abort() }), "aborted");
  },
};

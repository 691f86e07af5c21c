// What `./build.sh speed` times: a small and a large input for each call, as the calls to make on a checker.
import { readFileSync } from "node:fs";
import { read } from "./setup.js";
import { proseOf } from "./texts.js";

const ARTICLES = ["Andrei Tarkovsky", "Apollo 8", "Alaska"];
let articles;
function wholeArticles() {
  articles ??= read("wiki-pages").filter(({ source }) => source === "full");
  return articles;
}
const named = () => wholeArticles().filter(({ title }) => ARTICLES.includes(title));

/** Every fifth year is wrong. */
function withMistakes(text) {
  let years = 0;
  return text.replace(/\b1[5-9]\d\d\b/g, (year) => (++years % 5 === 0 ? year - 7 : year));
}

/** Of whole articles, one after another. */
function wordsOfProse(count) {
  const text = wholeArticles()
    .map((page) => proseOf(page, 90))
    .join("\n\n");
  return [["check", text.split(" ").slice(0, count).join(" ")]];
}

function feed(count) {
  const invented = readFileSync(new URL("../models/train/posts/events.txt", import.meta.url), "utf8").split("\n");
  const posts = [
    ...read("pheme-posts").map(({ text }) => text),
    ...invented.filter((line) => /^(?!#+ |! )./.test(line)),
  ];
  return [
    [
      "conflicts",
      Array.from({ length: count }, (_, n) => `${posts[n % posts.length]}${" again".repeat(n / posts.length)}`),
    ],
  ];
}

const LONGEST = {
  claim: "The old lake is very cold. ".repeat(36),
  text: Array.from({ length: 260 }, (_, n) => `Lake ${n} is ${"cold and ".repeat(80)}deep.`).join(" "),
};

/** Each has its row's name and its calls. `last(name)` gives the end of a data set, which nothing was tuned on. */
export const inputs = (last) => ({
  fever: ["verify: a FEVER claim", () => last("fever-dev").map(({ claim }) => ["verify", claim])],
  fm2: ["verify: a Fool Me Twice claim", () => last("fm2-dev").map(({ claim, topic }) => ["verify", claim, { topic }])],
  longest: [
    "verify: the longest claim and evidence",
    () => [["verify", LONGEST.claim, { evidence: [{ text: LONGEST.text }] }]],
  ],
  biography: [
    "check: a chatbot's paragraph",
    () =>
      last("passages-dev")
        .slice(-4)
        .map(({ text }) => ["check", text]),
  ],
  article: ["check: 60 sentences", () => named().map((page) => ["check", withMistakes(proseOf(page, 60))])],
  "10k-words": ["check: 10,000 words", () => wordsOfProse(10_000)],
  "100k-words": ["check: 100,000 words", () => wordsOfProse(100_000)],
  infobox: ["extract: a lead's whole infobox", () => last("infobox").map(({ text }) => ["extract", text])],
  "whole-article": ["extract: that of 300 sentences", () => named().map((page) => ["extract", proseOf(page, 300)])],
  pair: ["compare: an RTE-3 pair", () => last("rte3-dev").map(({ text, hypothesis }) => ["compare", text, hypothesis])],
  "long-pair": [
    "compare: with 300 sentences",
    () => named().map((page) => ["compare", proseOf(page, 300), `${page.title} is little known.`]),
  ],
  thread: ["conflicts: 12 posts", () => feed(12)],
  feed: ["conflicts: 250 posts", () => feed(250)],
  "long-feed": ["conflicts: 2,000 posts", () => feed(2000)],
});

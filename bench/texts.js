// The scoring sets of whole texts, and of corrections.
import { heldOut, read, share } from "./setup.js";

/** Of each held-out article, which gives over 2,000 in all. */
const PROSE_SENTENCES = 40;
const MONTH = /^(January|February|March|April|May|June|July|August|September|October|November|December)$/;
/** Where a sentence has one value, so that another makes it false. */
const SWAPPABLE = {
  date: /(?<=\b(?:in|on|of|\d,) )(?:1[5-9]|20)\d\d\b|(?<=\b(?:in|on|\d) )(?:January|February|March|April|June|July|August|September|October|November|December)\b/,
  number:
    /(?<=\b(?:has|had|of|with|for|contains|won|is) )(?:\d{1,3}(?:,\d{3})*|two|three|four|five|six|seven|eight|nine|ten)(?= [a-z])/,
  name: /(?<=\b(?:(?:directed|written|created|founded|developed|published|distributed|album|novel|song) by|(?:born|died|located|based|formed) in) )\p{Lu}[\p{L}-]+(?: \p{Lu}[\p{L}-]+)*(?=[.,]?$|, | in | and )/u,
};
const SWAPS_OF_A_KIND = 100;

const sentencesOf = (text) => [
  ...new Intl.Segmenter("en", { granularity: "sentence" }).segment(text.replace(/\n+/g, " ")),
];

/** An article's first `count` sentences, without its infobox, headings and lists. */
export function proseOf({ wikitext }, count) {
  const paragraphs = wikitext.split("\n").filter((line) => /^[\p{L}"].{60,}[.)"]$/u.test(line.trim()));
  let left = count;
  const cut = (paragraph) => {
    const kept = sentencesOf(paragraph).slice(0, Math.max(left, 0));
    left -= kept.length;
    return kept
      .map(({ segment }) => segment)
      .join("")
      .trim();
  };
  return paragraphs.map(cut).filter(Boolean).join("\n\n");
}

/** Each of a passage's sentences, with whether a dubious finding lies in it. */
function flagged({ text, sentences, got: [findings] }) {
  let reached = 0;
  return sentences.map(({ text: sentence, label }) => {
    const start = Math.max(text.indexOf(sentence, reached), reached);
    reached = start + sentence.length;
    return { label, isFlagged: findings.some((found) => found.dubious && found.start < reached && found.end > start) };
  });
}

/** FEVER's true claims, each with a detail of its evidence replaced by the like detail of another claim. */
function swapped(pages) {
  const claims = read("fever-dev").filter(({ label }) => label === "supported");
  return Object.entries(SWAPPABLE).flatMap(([kind, pattern]) => {
    const found = claims.flatMap(({ claim, evidence }) => {
      const [match, told] = [
        pattern.exec(claim),
        evidence
          .flat()
          .map(([title, line]) => pages.get(title)?.lines?.[line])
          .join(" "),
      ];
      if (
        !match ||
        (kind === "name" && MONTH.test(match[0])) ||
        !told.includes(match[0]) ||
        /\b(not|never|least|than)\b/.test(claim)
      )
        return [];
      const sort = kind === "name" ? claim.slice(match.index - 3, match.index) : /\d/.test(match[0]);
      return [{ original: claim, told, right: match[0], start: match.index, sort }];
    });
    return found.slice(0, SWAPS_OF_A_KIND).flatMap(({ original, told, right, start, sort }, index) => {
      const others = [...found.slice(index + 1), ...found];
      const wrong = others.find((other) => other.sort === sort && !told.includes(other.right))?.right;
      const claim = original.slice(0, start) + wrong + original.slice(start + right.length);
      return wrong ? [{ kind, claim, right, start, end: start + wrong.length, calls: [["verify", claim]] }] : [];
    });
  });
}

/** It replaces the swapped words, with words that hold the original ones or are part of them. */
const isRight = ({ right, start, end, got: [{ correction }] }) =>
  Boolean(correction) &&
  correction.start < end &&
  correction.end > start &&
  (correction.text.includes(right) || right.includes(correction.text));

export const TEXT_SETS = {
  passages: {
    rows: () => read("passages-dev").map((row) => ({ ...row, calls: [["check", row.text]] })),
    headlines(results) {
      const all = results.flatMap(flagged);
      const row = (name, sentences) => [
        `Passages: ${name} sentences flagged (of ${sentences.length})`,
        share(sentences, ({ isFlagged }) => isFlagged),
      ];
      return [
        row(
          "accurate",
          all.filter(({ label }) => label === "accurate"),
        ),
        row(
          "inaccurate",
          all.filter(({ label }) => label !== "accurate"),
        ),
      ];
    },
  },
  "true-prose": {
    wiki: "held-out",
    isWhole: true,
    rows: (pages) =>
      heldOut([...pages.values()]).map((page) => {
        const text = proseOf(page, PROSE_SENTENCES);
        return { title: page.title, text, calls: [["check", text]] };
      }),
    headlines(results) {
      const findings = results.flatMap(({ got }) => got[0]);
      return [
        [
          "True prose without its page: sentences",
          results.reduce((sum, { text }) => sum + sentencesOf(text).length, 0),
        ],
        ["Claims found", findings.length],
        ["Flagged", findings.filter(({ dubious }) => dubious).length],
      ];
    },
  },
  corrections: {
    rows: swapped,
    headlines: (results) => [
      [`Swapped claims: the right correction (of ${results.length})`, share(results, isRight)],
      ["A wrong one", share(results, (result) => Boolean(result.got[0].correction) && !isRight(result))],
      ...Object.keys(SWAPPABLE).map((kind) => [
        `The right one for a ${kind}`,
        share(
          results.filter((result) => result.kind === kind),
          isRight,
        ),
      ]),
    ],
  },
};

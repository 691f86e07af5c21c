// The scoring sets of the extractor, with SQuAD's measures (Rajpurkar et al. 2016).
import { read, share } from "./setup.js";

/** From this F1, an extracted value counts as the infobox's. */
const RECOVERED_FROM = 0.5;

const wordsOf = (text) =>
  (
    text
      .toLowerCase()
      .replace(/[!-/:-@[-`{-~]/g, "")
      .match(/\S+/g) ?? []
  ).filter((word) => !["a", "an", "the"].includes(word));

function f1(got, right) {
  const [ours, theirs] = [wordsOf(got), wordsOf(right)];
  const left = [...theirs];
  const shared = ours.filter((word) => left.includes(word) && left.splice(left.indexOf(word), 1)).length;
  return shared === 0 ? 0 : (2 * shared) / (ours.length + theirs.length);
}

const surest = (facts, property) =>
  facts.filter((fact) => fact.property === property).sort((a, b) => b.confidence - a.confidence)[0]?.value;
/** The surest value against the closest right one. Silence scores 0. */
const best =
  (measure) =>
  ({ got, values }) =>
    got === undefined ? 0 : Math.max(...values.map((value) => measure(got, value)));
const isExact = (got, right) => wordsOf(got).join() === wordsOf(right).join();

function headlines(name, asked) {
  const given = asked.filter(({ values }) => values.length > 0);
  return [
    [`${name}: F1 (of ${given.length})`, share(given, best(f1))],
    ["Exact match", share(given, best(isExact))],
    [
      "Silent where the text gives no value",
      share(
        asked.filter(({ values }) => values.length === 0),
        ({ got }) => got === undefined,
      ),
    ],
  ];
}

function byProperty({ facts, absent }) {
  const names = [...new Set(facts.map(({ property }) => property)), ...absent];
  return names.map((property) => ({
    property,
    values: facts.filter((fact) => fact.property === property).map(({ value }) => value),
  }));
}

export const FACT_SETS = {
  infobox: {
    rows: () =>
      read("infobox").map((row) => ({
        ...row,
        calls: [
          ["extract", row.text, { subject: row.title, properties: byProperty(row).map(({ property }) => property) }],
        ],
      })),
    headlines(results) {
      const asked = results.flatMap((row) =>
        byProperty(row).map((one) => ({ ...one, got: surest(row.got[0], one.property) })),
      );
      const unnamed = asked.filter(({ property, values }) => values.length > 0 && !/name|^title$/.test(property));
      return [...headlines("Infobox", asked), ["F1 without the name properties", share(unnamed, best(f1))]];
    },
  },
  "relations-unseen": {
    rows: () =>
      read("relations-unseen").map((row) => ({
        ...row,
        calls: [["extract", row.text, { subject: row.title, properties: [row.property] }]],
      })),
    headlines: (results) =>
      headlines(
        "Unseen relations",
        results.map((row) => ({ ...row, got: surest(row.got[0], row.property) })),
      ),
  },
  "whole-infobox": {
    rows: () => read("infobox").map((row) => ({ ...row, calls: [["extract", row.text]] })),
    headlines(results) {
      const facts = results.flatMap(({ facts, got: [found] }) =>
        facts.map(({ property, value }) => ({
          property,
          matches: found.filter((fact) => f1(fact.value, value) >= RECOVERED_FROM),
        })),
      );
      return [
        [
          `No properties given: the infobox's values found (of ${facts.length})`,
          share(facts, ({ matches }) => matches.length > 0),
        ],
        [
          "Under the infobox's own name for the property",
          share(facts, ({ property, matches }) => matches.some((fact) => fact.property === property.toLowerCase())),
        ],
      ];
    },
  },
};

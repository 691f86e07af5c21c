// The scoring sets of claims, as rows of { claim, label, gold?, options }. `options` go to `verify`.
import { read } from "./setup.js";

/** The page without the sentences that settle the claim. */
function withheld({ topic, evidence }, pages) {
  const text = evidence.reduce((rest, { text }) => rest.replaceAll(text, " "), pages.get(topic)?.text ?? "");
  return [{ title: topic, text: text.replace(/^==.*==$/gm, "") }];
}

/** Each gets the wiki's pages by title. Rows keep their place, which decides their half, even if they are skipped. */
export const SETS = {
  fever: () => read("fever-dev").map(({ claim, label, evidence }) => ({ claim, label, gold: evidence, options: {} })),
  "fm2-gold": () => read("fm2-dev").map(({ claim, label, evidence }) => ({ claim, label, options: { evidence } })),
  "fm2-wiki": () => read("fm2-dev").map(({ claim, label, topic }) => ({ claim, label, options: { topic } })),
  "fm2-withheld": (pages) =>
    read("fm2-dev").map(
      (row) =>
        row.label === "supported" && {
          claim: row.claim,
          label: row.label,
          options: { evidence: withheld(row, pages) },
        },
    ),
  symmetric: () => read("symmetric-dev").map(({ claim, label, evidence }) => ({ claim, label, options: { evidence } })),
};

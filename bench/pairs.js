// The scoring sets of pairs of texts and of posts.
import { percent, read, share } from "./setup.js";

const RELATIONS = ["entailment", "contradiction", "unknown"];

const relationOf = ({ got }) => got[0].relation;
const eventsOf = (rows) => [...new Set(rows.map(({ event }) => event))].sort();

/** Each relation's F1, weighted by how many pairs have it. */
function weightedF1(results) {
  const weighted = RELATIONS.map((relation) => {
    const [right, given] = [
      results.filter(({ label }) => label === relation),
      results.filter((result) => relationOf(result) === relation),
    ];
    const both = right.filter((result) => given.includes(result)).length;
    return both === 0 ? 0 : (right.length * 2 * both) / (right.length + given.length);
  });
  return weighted.reduce((sum, value) => sum + value) / results.length;
}

const compared = (name, options) => () =>
  read(name).map((row) => ({ ...row, calls: [["compare", row.text, row.hypothesis, options]] }));

export const PAIR_SETS = {
  rte3: {
    rows: compared("rte3-dev"),
    headlines: (results) => [
      ["RTE-3: three-way accuracy", share(results, (result) => relationOf(result) === result.label)],
    ],
  },
  "pheme-pairs": {
    isWhole: true,
    rows: compared("pheme-pairs", { posts: true }),
    headlines: (results) => [
      ["PHEME pairs: weighted F1", weightedF1(results).toFixed(3)],
      ...eventsOf(results).map((event) => [
        event,
        weightedF1(results.filter((result) => result.event === event)).toFixed(3),
      ]),
    ],
  },
  "pheme-posts": {
    isWhole: true,
    rows() {
      const [all, conflicts] = [read("pheme-posts"), read("pheme-contradictions")];
      return eventsOf(all).map((event) => {
        const posts = all.filter((post) => post.event === event);
        return {
          posts,
          conflicts: conflicts.filter((pair) => pair.event === event),
          calls: [["conflicts", posts.map(({ text }) => text)]],
        };
      });
    },
    headlines(results) {
      const joins = ({ a, b }, stories) => stories.includes(a) && stories.includes(b);
      const storiesOf = ({ posts, got }) => got[0].map(({ a, b }) => [posts[a].story, posts[b].story]);
      const found = results.flatMap((row) =>
        storiesOf(row).map((stories) => row.conflicts.some((pair) => joins(pair, stories))),
      );
      const known = results.flatMap((row) =>
        row.conflicts.map((pair) => storiesOf(row).some((stories) => joins(pair, stories))),
      );
      return [
        [
          `PHEME posts: precision of conflicts (of ${found.length})`,
          percent(found.filter(Boolean).length / found.length),
        ],
        ["Conflicting stories found", share(known, Boolean)],
      ];
    },
  },
};

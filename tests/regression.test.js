// Kinds of claim that are easy to get wrong, against pages of our own. Nothing is trained or fitted on them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { createChecker } from "dubito";
import { startWiki } from "./support/wiki.js";

const read = (name) => readFileSync(new URL(`regression/${name}.jsonl`, import.meta.url), "utf8");
const cases = read("claims").trim().split("\n").map(JSON.parse);
const wiki = await startWiki("regression-wiki", read("pages"));
after(wiki.stop);

for (const quality of ["fast", "accurate"]) {
  test(`the ${quality} pack gets 85% right, and flags only false claims`, { timeout: 1_200_000 }, async (t) => {
    const checker = await createChecker({ wiki: wiki.api, quality });
    t.after(() => checker.dispose());
    const results = await Promise.all(cases.map(async (row) => ({ ...row, got: await checker.verify(row.claim) })));
    const wrong = results.filter(({ verdict, got }) => got.verdict !== verdict);
    const describe = ({ kind, claim, verdict, got }) => `${kind}: ${claim} is ${verdict}, and not ${got.verdict}`;
    t.diagnostic(`${cases.length - wrong.length} of ${cases.length} right`);
    assert.deepEqual(wrong.filter(({ got }) => got.dubious).map(describe), []);
    assert.ok(wrong.length <= 0.15 * cases.length, wrong.map(describe).join("\n"));
  });
}

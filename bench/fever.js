// FEVER's measures, as its official scorer defines them (Thorne et al. 2018).

const MOST_EVIDENCE = 5;

const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/**
 * FEVER's number for a sentence, given its page's `lines`. Our splitter is not FEVER's, so a sentence also counts as
 * a line when one holds the other and is more than half of it. It never counts as two.
 */
export function lineOf(text, lines = {}) {
  const ours = letters(text);
  const matches = ([, line]) => {
    const [short, long] = [ours, letters(line)].sort((a, b) => a.length - b.length);
    return long.includes(short) && 2 * short.length > long.length;
  };
  const found = Object.entries(lines).filter(matches);
  const [number] = found.find(([, line]) => letters(line) === ours) ?? found[0] ?? [];
  return number === undefined ? undefined : Number(number);
}

/** Each row has the true `label` and `gold` sets, and the predicted `verdict` and `evidence`, as [title, line]. */
export function score(rows) {
  const sums = { right: 0, strict: 0, precision: 0, recall: 0, verifiable: 0 };
  for (const { label, gold, verdict, evidence } of rows) {
    const given = evidence.slice(0, MOST_EVIDENCE).map((sentence) => JSON.stringify(sentence));
    const sets = gold.map((set) => set.map((sentence) => JSON.stringify(sentence)));
    const covered = sets.some((set) => set.every((sentence) => given.includes(sentence)));
    const verifiable = label !== "not-enough-info";
    sums.right += verdict === label;
    sums.strict += verdict === label && (covered || !verifiable);
    if (!verifiable) continue;
    sums.verifiable++;
    sums.recall += covered;
    sums.precision += given.length
      ? given.filter((sentence) => sets.flat().includes(sentence)).length / given.length
      : 1;
  }
  const [precision, recall] = [sums.precision / sums.verifiable, sums.recall / sums.verifiable];
  const f1 = (2 * precision * recall) / (precision + recall) || 0;
  return { accuracy: sums.right / rows.length, fever: sums.strict / rows.length, precision, recall, f1 };
}

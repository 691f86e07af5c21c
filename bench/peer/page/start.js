// Visits to a fresh page: the download, the time to the first verdict, and the tab's memory.
import { CONTENDERS } from "./contenders.js";
import { fetchJson, interleave, median, megabytes, milliseconds, sum } from "./measure.js";

const ROUNDS = 5;

function visitInFrame(url) {
  const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { src: url, hidden: true }));
  return new Promise((resolve) => frame.addEventListener("load", resolve))
    .then(() => frame.contentWindow.visit)
    .finally(() => frame.remove());
}

/** A driver may offer `visitInTab`, which also knows the tab's `peakBytes`. */
const visit = (id, from, to) =>
  (globalThis.visitInTab ?? visitInFrame)(`/visit.html?${new URLSearchParams({ id, from, to })}`);

export async function measure({ say, ids, timed }) {
  const rounds = [...Array(Math.min(ROUNDS, timed)).keys()];
  const rows = [];
  for (const id of ids) {
    const { name } = CONTENDERS[id];
    say(`A first visit: ${name}`);
    await Promise.all((await caches.keys()).map((cache) => caches.delete(cache)));
    await fetchJson("/served");
    rows.push({ id, name, files: (await visit(id, 0, 1)).files });
  }
  // Only the last contender's files are still in the cache.
  for (const id of ids.slice(0, -1)) await visit(id, 0, 1);
  const visits = await interleave(ids, rounds, (id, round) => {
    say(`Later visits, round ${round + 1} of ${rounds.length}`);
    // The first goes on through all the rounds' claims, for the memory's sake.
    return visit(id, round, round === 0 ? rounds.length : round + 1);
  });
  return rows.map((row, index) => ({
    ...row,
    downloadBytes: sum(Object.values(row.files)),
    loadTimes: visits[index].map(({ value }) => value.loaded),
    startTimes: visits[index].map(({ value }) => value.answered),
    peakBytes: visits[index][0].value.peakBytes,
  }));
}

export const table = (rows) => ({
  caption:
    `A fresh page. The download is all that comes before the first verdict, uncompressed. The times are with that ` +
    `cached, and are medians of ${rows[0].startTimes.length} visits. Only the command can read the tab's peak memory.`,
  rows: [
    ["", "Download", "Loaded after", "First verdict after", "Tab's memory"],
    ...rows.map((row) => [
      row.name,
      megabytes(row.downloadBytes),
      milliseconds(median(row.loadTimes)),
      milliseconds(median(row.startTimes)),
      megabytes(row.peakBytes),
    ]),
  ],
});

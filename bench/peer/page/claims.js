// A whole claim: time, accuracy and wasm memory.
import { CONTENDERS, pagesOf, peerThreads, start, WARM_UP } from "./contenders.js";
import { fetchJson, interleave, mean, median, megabytes, milliseconds, sum, withAll } from "./measure.js";

export async function measure({ say, ids, timed }) {
  const { claims, replies } = await fetchJson("/claims.json");
  const [inputs, pages] = [claims.slice(0, WARM_UP + timed), pagesOf(claims)];
  const verify = (contender, claim, round) => {
    if (round % 10 === 0) say(`Claims, from ${round + 1} of ${inputs.length}`);
    return contender.verify(claim);
  };
  return withAll(
    ids,
    (id) => start(id, { pages, replies }),
    async (started) => {
      const results = await interleave(started, inputs, verify);
      const rowOf = async (id, index) => {
        const { name, scoredAs = id } = CONTENDERS[id];
        const isScored = scoredAs in claims[0].verdicts;
        return {
          id,
          name,
          times: results[index].slice(WARM_UP).map(({ time }) => time),
          scored: claims.length,
          accuracy: isScored ? mean(claims.map(({ label, verdicts }) => verdicts[scoredAs] === label)) : undefined,
          agreed: sum(results[index].map(({ value }, round) => value === inputs[round].verdicts[scoredAs])),
          unrecorded: started[index].unrecorded(),
          wasmBytes: await started[index].memory(),
        };
      };
      return Promise.all(ids.map(rowOf));
    },
  );
}

export function table(rows) {
  const peer = rows.find(({ id }) => id === "peer");
  const { times, scored } = rows[0];
  const unrecorded = sum(rows.map((row) => row.unrecorded));
  const cells = ({ name, times, accuracy, agreed, wasmBytes }) => [
    name,
    milliseconds(mean(times)),
    milliseconds(median(times)),
    peer ? `${(sum(peer.times) / sum(times)).toFixed(2)}×` : "",
    ...(accuracy === undefined ? ["", ""] : [`${(100 * accuracy).toFixed(1)}%`, `${agreed}/${WARM_UP + times.length}`]),
    megabytes(wasmBytes),
  ];
  return {
    caption:
      `A whole FEVER claim, timed on ${times.length} and scored beforehand on ${scored}. "As scored" counts the ` +
      `verdicts of this run that are the same. With threads, the peer has ${peerThreads()}.` +
      (unrecorded > 0 ? ` ${unrecorded} of the wiki's replies were not in memory, and their time is included.` : ""),
    rows: [["", "Mean", "Median", "Speed", "Right", "As scored", "Wasm memory"], ...rows.map(cells)],
  };
}

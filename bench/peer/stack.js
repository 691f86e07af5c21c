// The peer's fact checker. It takes transformers.js as an argument, so that it runs in a worker and natively alike.

const CANDIDATES = 16;
const READ = 5;
const VERDICTS = { entailment: "supported", contradiction: "refuted", neutral: "not-enough-info" };

const segmenter = new Intl.Segmenter("en", { granularity: "sentence" });
const wordsOf = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));
const passageOf = ({ title, text }) => `${title}: ${text}`;
const highest = (count, items, scores) =>
  items
    .map((item, index) => [item, scores[index]])
    .sort((a, b) => b[1] - a[1])
    .slice(0, count)
    .map(([item]) => item);

/** The sentences that share most with the claim. A word counts for more the fewer of them have it. */
function candidatesOf(claim, leads) {
  const sentences = leads.flatMap(({ title, text }) =>
    Array.from(segmenter.segment(text), ({ segment }) => ({ title, text: segment.trim() })).filter(({ text }) => text),
  );
  const words = sentences.map((sentence) => wordsOf(passageOf(sentence)));
  const scores = sentences.map(() => 0);
  for (const word of wordsOf(claim)) {
    const holders = [...words.keys()].filter((index) => words[index].has(word));
    for (const index of holders) scores[index] += Math.log(1 + sentences.length / holders.length);
  }
  return highest(CANDIDATES, sentences, scores);
}

/** One of the models that models/train/peer.py exports. `env` must already say where they are. */
export const loadModel = ({ AutoModelForSequenceClassification }, name, { device, session }) =>
  AutoModelForSequenceClassification.from_pretrained(name, {
    device,
    // This only keeps a suffix off the file's name.
    dtype: "fp32",
    model_file_name: device === "webgpu" ? "webgpu" : "cpu",
    use_external_data_format: true,
    session_options: { graphOptimizationLevel: "all", ...session },
  });

/** Gives `verify(claim, leads)`. The ranker takes `batch` sentences at a time. On a CPU, one is fastest. */
export async function loadStack(transformers, { batch = 1, ...options }) {
  const [rankerTokens, ranker, readerTokens, reader] = await Promise.all(
    ["ranker", "base"].flatMap((name) => [
      transformers.AutoTokenizer.from_pretrained(name),
      loadModel(transformers, name, options),
    ]),
  );
  return async (claim, leads) => {
    const candidates = candidatesOf(claim, leads).sort((a, b) => passageOf(a).length - passageOf(b).length);
    if (candidates.length === 0) return VERDICTS.neutral;
    const relevance = [];
    for (let start = 0; start < candidates.length; start += batch) {
      const passages = candidates.slice(start, start + batch).map(passageOf);
      const claims = passages.map(() => claim);
      const { logits } = await ranker(rankerTokens(claims, { text_pair: passages, padding: true, truncation: true }));
      relevance.push(...logits.data);
    }
    const premise = highest(READ, candidates, relevance).map(passageOf).join(" ");
    const { logits } = await reader(readerTokens(premise, { text_pair: claim, truncation: true }));
    return VERDICTS[highest(1, Object.values(reader.config.id2label), logits.data)[0]];
  };
}

// Gets the claims ready for the page: their leads, the wiki's replies, and each contender's verdict. None is timed.
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import { ProgressBar } from "../../pkg/dist/cli/progress.js";
import { ROOT } from "../../tests/support/wiki.js";
import { DIST, read } from "../setup.js";
import { PEER } from "./bundle.js";
import { hashOf, lazy, memo } from "./memo.js";
import { CONTENDERS, pagesOf, WARM_UP } from "./page/contenders.js";
import { loadStack } from "./stack.js";

const fingerprint = (...paths) =>
  execFileSync(process.execPath, [join(ROOT, "scripts/fingerprint.js"), ...paths], { encoding: "utf8" });

async function eachWithProgress(label, claims, work) {
  const bar = new ProgressBar(process.stderr);
  for (const [index, row] of claims.entries()) {
    bar.show(label, index, claims.length, `${index}/${claims.length}`);
    await work(row, index);
  }
  bar.clear();
}

/** The same code and models on the native runtime, which is three times as fast. The page checks it against wasm. */
function loadNativePeer() {
  const transformers = createRequire(join(PEER, "js/"))("@huggingface/transformers");
  Object.assign(transformers.env, { allowRemoteModels: false, localModelPath: join(PEER, "site/models/") });
  // Without x64quantprecision, the sums saturate on a CPU that lacks VNNI. In wasm they never do.
  const session = { intraOpNumThreads: 1, extra: { session: { x64quantprecision: "1" } } };
  return loadStack(transformers, { device: "cpu", session });
}

async function askPeer(claims, remember) {
  const code = ["stack.js", "package-lock.json"].map((file) => join(ROOT, "bench/peer", file));
  const models = ["ranker", "base"].map((name) => join(PEER, "site/models", name));
  const [peer, verify] = [fingerprint(...code, ...models), lazy(loadNativePeer)];
  await eachWithProgress("The peer", claims, async ({ claim, leads, verdicts }) => {
    verdicts.peer = await remember([peer, claim, leads], async () => (await verify())(claim, leads));
  });
}

/** Runs in the page. */
async function startDubito({ id, pages }) {
  const { start } = await import("/contenders.js");
  globalThis.dubito?.stop();
  globalThis.dubito = await start(id, { pages, replies: {} });
}

/** `tab()` gives a tab on the benchmark's page. It is called only if a verdict is not known yet. */
export async function prepareClaims({ wiki, tab, ids, count, timed }) {
  const claims = read("fever-dev")
    .filter((_, index) => index % 2 === 1)
    .slice(0, Math.max(count, WARM_UP + timed))
    .map(({ claim, label }) => ({ claim, label, verdicts: {} }));
  const [remember, dubito, replies] = [memo("verdicts"), fingerprint(DIST), {}];

  async function askDubito(id, pages) {
    const started = lazy(async () => (await tab()).evaluate(startDubito, { id, pages }));
    const settings = hashOf([dubito, wiki.version(), CONTENDERS[id], pages]);
    await eachWithProgress(CONTENDERS[id].name, claims, async (row, index) => {
      const { verdict, titles, queries } = await remember([settings, row.claim], async () => {
        await started();
        return (await tab()).evaluate((claim) => globalThis.dubito.explain(claim), row.claim);
      });
      row.verdicts[id] = verdict;
      row.leads ??= await Promise.all(titles.toSorted().map(wiki.lead));
      if (index < WARM_UP + timed) for (const query of queries) replies[query] = await wiki.reply(query);
    });
  }

  // The fast pack goes first, since the pages that it finds are everyone's.
  await askDubito("fast");
  if (ids.includes("accurate")) await askDubito("accurate");
  if (ids.includes("leads")) await askDubito("leads", pagesOf(claims));
  if (ids.some((id) => CONTENDERS[id].isPeer)) await askPeer(claims, remember);
  return { claims, replies };
}

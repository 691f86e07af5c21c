// One visitor's page, which loads the contender `id` and checks the claims `from` … `to`.
import { pagesOf, start } from "./contenders.js";
import { fetchJson } from "./measure.js";

async function visit({ id, from, to }) {
  const { claims, replies } = await fetchJson("/claims.json");
  const [[first, ...rest], pages] = [claims.slice(Number(from), Number(to)), pagesOf(claims)];
  const started = performance.now();
  const contender = await start(id, { pages, replies });
  const loaded = performance.now() - started;
  await contender.verify(first);
  const answered = performance.now() - started;
  const files = await fetchJson("/served");
  for (const claim of rest) await contender.verify(claim);
  contender.stop();
  return { loaded, answered, files };
}

globalThis.visit = visit(Object.fromEntries(new URLSearchParams(location.search)));

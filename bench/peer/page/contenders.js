// Starts Dubito or the peer, behind one interface. Node imports this too, so the contenders' code is loaded on demand.

/** Claims that are run before the timed ones. */
export const WARM_UP = 3;

/** `scoredAs` is the contender whose verdicts on all the claims stand for this one's. */
export const CONTENDERS = {
  fast: { name: "Dubito, fast", quality: "fast", device: "cpu" },
  leads: { name: "Dubito, fast, only the leads", quality: "fast", device: "cpu", hasOnlyLeads: true },
  accurate: { name: "Dubito, accurate", quality: "accurate", device: "cpu" },
  peer: { name: "Peer, one thread", isPeer: true, device: "wasm" },
  threads: { name: "Peer, with threads", isPeer: true, device: "wasm", hasThreads: true, scoredAs: "peer" },
  "fast-gpu": { name: "Dubito, fast, WebGPU", quality: "fast", device: "webgpu", scoredAs: "fast" },
  "accurate-gpu": { name: "Dubito, accurate, WebGPU", quality: "accurate", device: "webgpu", scoredAs: "accurate" },
  "peer-gpu": { name: "Peer, WebGPU", isPeer: true, device: "webgpu", batch: 16, scoredAs: "peer" },
};

/** About one for each physical core. The runtime's own choice is one thread on two cores, and never over four. */
export const peerThreads = () => Math.max(2, Math.min(8, Math.ceil(navigator.hardwareConcurrency / 2)));

export const pagesOf = (claims) => [
  ...new Map(claims.flatMap(({ leads }) => leads.map((lead) => [lead.title, lead]))).values(),
];

export async function hasHardwareGpu() {
  const { chooseBuilds } = await import("/dubito/device.js");
  return (await chooseBuilds("auto")).first === "webgpu";
}

async function startPeer({ device, hasThreads, batch, isEncoder }) {
  const worker = new Worker(`/peer/${device}.js`, { type: "module" });
  const { Channel } = await import("/dubito/rpc.js");
  const port = {
    send: (message) => worker.postMessage(message),
    listen: (handle) => worker.addEventListener("message", ({ data }) => handle(data)),
  };
  const channel = new Channel(port, {});
  worker.onerror = ({ message }) => channel.close(new Error(`The peer's worker failed: ${message}`));
  await channel.call("start", { device, batch, isEncoder, threads: hasThreads ? peerThreads() : 1 });
  return {
    verify: ({ claim, leads }) => channel.call("verify", { claim, leads }),
    run: (sequences) => channel.call("run", sequences),
    memory: () => channel.call("memory"),
    unrecorded: () => 0,
    stop: () => worker.terminate(),
  };
}

async function startDubito({ quality, device, hasOnlyLeads }, { pages, replies }) {
  const { createChecker } = await import("/dubito/index.js");
  const wiki = `${location.origin}/api.php`;
  const queries = [];
  const fromMemory = async (url, init) => {
    if (!url.startsWith(wiki)) return fetch(url, init);
    const query = new URL(url).search;
    queries.push(query);
    return query in replies ? new Response(replies[query]) : fetch(url, init);
  };
  const source = hasOnlyLeads ? { pages } : { wiki };
  const checker = await createChecker({ quality, device, workers: 1, fetch: fromMemory, ...source });
  return {
    verify: async ({ claim }) => (await checker.verify(claim)).verdict,
    async explain(claim) {
      const { verdict, stages } = await checker.verify(claim, { explain: true });
      return { verdict, titles: stages.pages, queries: queries.splice(0) };
    },
    memory: async () => (await checker.verify("Ice is cold.", { evidence: [], explain: true })).stages.memoryBytes,
    /** The requests that had to go to the server. */
    unrecorded: () => queries.filter((query) => !(query in replies)).length,
    stop: () => checker.dispose(),
  };
}

/** `replies` are the wiki's, by query string. `pages` are for a contender that `hasOnlyLeads`. */
export const start = (id, sources) => (CONTENDERS[id].isPeer ? startPeer : startDubito)(CONTENDERS[id], sources);

/** The small encoder alone, with `run(sequences)`. Dubito's takes a `build`, and the peer's a `device`. */
export async function startEncoder({ build, device }) {
  if (device) return startPeer({ device, isEncoder: true });
  const [{ surroundingsFor }, { Session }] = await Promise.all([
    import("/dubito/checker.js"),
    import("/dubito/session.js"),
  ]);
  const session = new Session(build, await surroundingsFor({ wiki: `${location.origin}/api.php` }));
  await session.ready;
  return {
    run: (sequences) => session.call("run", { job: "verifier", sequences }),
    stop: () => session.close(new Error("The measurement is over.")),
  };
}

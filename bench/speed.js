// Measures download, start-up, each call's compute and requests, and wasm memory.
//   --sets NAME,…    fever, fm2, longest, article, infobox, compare, posts; and 10k-words, 100k-words, which take minutes
//   --hosts chromium,node   --device cpu or webgpu   --quality fast or accurate   --claims N (200)
import { readFileSync, statSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { DIST, mean, printTable, read, withBench, withDefault } from "./setup.js";
import { proseOf } from "./texts.js";

const { values } = parseArgs({
  options: {
    sets: withDefault("fever,fm2,longest,article,infobox,compare,posts"),
    hosts: withDefault("chromium,node"),
    claims: withDefault("200"),
    device: withDefault("cpu"),
    quality: withDefault("fast"),
  },
});

const ARTICLES = ["Andrei Tarkovsky", "Apollo 8", "Alaska"];
const last = (name) => read(name).slice(-Number(values.claims));
const wholeArticles = () => read("wiki-pages").filter(({ source }) => source === "full");

/** Every fifth year is wrong. */
function withMistakes(text) {
  let years = 0;
  return text.replace(/\b1[5-9]\d\d\b/g, (year) => (++years % 5 === 0 ? year - 7 : year));
}

/** Of whole articles, one after another. */
function wordsOfProse(count) {
  const text = wholeArticles()
    .map((page) => proseOf(page, 90))
    .join("\n\n");
  return [["check", text.split(" ").slice(0, count).join(" ")]];
}

function feed(count) {
  const invented = readFileSync(new URL("../models/train/posts/events.txt", import.meta.url), "utf8").split("\n");
  const posts = [
    ...read("pheme-posts").map(({ text }) => text),
    ...invented.filter((line) => /^(?!#+ |! )./.test(line)),
  ];
  return [
    [
      "conflicts",
      Array.from({ length: count }, (_, n) => `${posts[n % posts.length]}${" again".repeat(n / posts.length)}`),
    ],
  ];
}

const LONGEST = {
  claim: "The old lake is very cold. ".repeat(36),
  text: Array.from({ length: 260 }, (_, n) => `Lake ${n} is ${"cold and ".repeat(80)}deep.`).join(" "),
};

/** Each gives the rows of the table, with their calls. Those of the first three are `recorded`. */
const SETS = {
  fever: () => ({ "A FEVER claim": last("fever-dev").map(({ claim }) => ["verify", claim]) }),
  fm2: () => ({ "A Fool Me Twice claim": last("fm2-dev").map(({ claim, topic }) => ["verify", claim, { topic }]) }),
  article: () =>
    Object.fromEntries(
      wholeArticles()
        .filter(({ title }) => ARTICLES.includes(title))
        .map((page) => [`60 sentences on ${page.title}`, [["check", withMistakes(proseOf(page, 60))]]]),
    ),
  longest: () => ({
    "The longest claim and evidence": [["verify", LONGEST.claim, { evidence: [{ text: LONGEST.text }] }]],
  }),
  infobox: () => ({ "A lead's whole infobox": last("infobox").map(({ text }) => ["extract", text]) }),
  compare: () => ({ "An RTE-3 pair": last("rte3-dev").map(({ text, hypothesis }) => ["compare", text, hypothesis]) }),
  posts: () => Object.fromEntries([250, 1000, 2000].map((count) => [`Conflicts in ${count} posts`, feed(count)])),
  "10k-words": () => ({ "10,000 words, with the wiki's time": wordsOfProse(10_000) }),
  "100k-words": () => ({ "100,000 words, with the wiki's time": wordsOfProse(100_000) }),
};
const rowsOf = (name, index = Object.keys(SETS).indexOf(name)) =>
  Object.entries(SETS[name]()).map(([row, calls]) => ({ name: row, calls, recorded: index < 3 }));
const rows = values.sets.split(",").flatMap((name) => rowsOf(name));

/**
 * Runs in the page and in Node. A first checker records the wiki's replies. A second, with an empty cache, gets them
 * from memory, so that its wall time is all of the compute and none of the wiki's time.
 */
async function measure({ modules, wiki, device, quality, rows }) {
  const [{ createChecker }, { call }] = await Promise.all(modules.map((module) => import(module)));
  const replies = new Map();
  let requests = 0;
  const recording = async (url, init) => {
    if (!url.startsWith(wiki)) return fetch(url, init);
    requests++;
    if (!replies.has(url)) replies.set(url, await (await fetch(url, init)).arrayBuffer());
    return new Response(replies.get(url));
  };
  const timed = async (work) => {
    const started = performance.now();
    return [await work(), performance.now() - started];
  };
  const round = async (rows) => {
    const [checker, start] = await timed(() => createChecker({ wiki, device, quality, fetch: recording }));
    const measured = [];
    for (const { calls } of rows) {
      const [times, before] = [[], requests];
      for (const one of calls) times.push((await timed(() => call(checker, one)))[1]);
      const { stages } = await checker.verify("Ice is cold.", { evidence: [], explain: true });
      measured.push({ times, requests: (requests - before) / calls.length, memory: stages.memoryBytes });
    }
    checker.dispose();
    return { start, measured };
  };
  const { start: coldStart } = await round(rows.filter(({ recorded }) => recorded));
  return { coldStart, ...(await round(rows)) };
}

const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
const quantile = (times, share) => times.toSorted((a, b) => a - b)[Math.floor(share * (times.length - 1))];

function report(host, { coldStart, start, measured }) {
  const spread = (times) => (times.length > 1 ? [mean(times), quantile(times, 0.5), quantile(times, 0.95)] : times);
  const cells = ({ times, requests, memory }) => [
    spread(times)
      .map((time) => time.toFixed(0))
      .join(" / "),
    requests.toFixed(1),
    megabytes(memory),
  ];
  printTable([
    [host, "ms: mean / median / 95th percentile", "Requests", "Wasm memory so far"],
    ["First start, and a later one", `${coldStart.toFixed(0)}, ${start.toFixed(0)}`, "", ""],
    ...rows.map(({ name }, index) => [name, ...cells(measured[index])]),
  ]);
}

await withBench(async ({ api, page, site, browser }) => {
  const options = { wiki: api, device: values.device, quality: values.quality, rows };
  console.log(
    `${cpus()[0].model}, ${values.quality} pack, device ${values.device}, up to ${values.claims} calls of each kind.`,
  );
  if (values.hosts.includes("chromium")) {
    report(
      `Chromium ${browser.version()}`,
      await page.evaluate(measure, { modules: ["/index.js", "/calls.js"], ...options }),
    );
    const needed = [...new Set(site.requests)].filter((path) => !path.includes("/extractor."));
    const sizes = needed.map((path) => statSync(join(DIST, path), { throwIfNoEntry: false })?.size ?? 0);
    console.log(
      `\nDownload before the first verdict, uncompressed: ${megabytes(sizes.reduce((sum, size) => sum + size))}`,
    );
  }
  if (values.hosts.includes("node") && values.device === "cpu") {
    const modules = [pathToFileURL(join(DIST, "index.js")).href, new URL("calls.js", import.meta.url).href];
    report(`Node ${process.versions.node}`, await measure({ modules, ...options }));
  }
});

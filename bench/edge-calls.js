// The requests of bench/edge.js. A call is `[method, ...arguments]`, as calls.js takes it.
import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { HEADERS, problemOf } from "../tests/support/edge-client.js";
import { call } from "./calls.js";

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
/** Sentences of up to `length` characters in all. */
const prose = (length, sentence) => {
  const text = times(length / 20, sentence).join(" ");
  return text.slice(0, text.lastIndexOf(".", length - 1) + 1);
};
const lakes = (length) =>
  prose(length, (n) => `In ${1700 + (n % 300)} the lake was ${n} m deep, and its water was cold.`);
const curie = (length) => prose(length, (n) => `Marie Curie ${n % 2 ? "was born in Warsaw" : "discovered radium"}.`);
const film = (n) => `Harrow Lane is a ${1950 + n} film directed by Ivo Maresh.`;
const posts = (count) => times(count, (n) => `${10 + (n % 40)} dead after tram ${n >> 2} crashed in New Halden`);

/** Its page is read whole. */
const OF_A_LONG_PAGE = "The Orla Tunnel is 310 m long.";

/** Sixteen calls, each as large as it may be. The first three read the largest page that the worker takes. */
export const LARGEST = [
  ...times(3, () => ["verify", OF_A_LONG_PAGE]),
  ...times(2, () => [
    ["check", curie(260_000), { explain: true }],
    ["conflicts", posts(2000).map((post) => `${post}, ${lakes(80)}`)],
    ["verify", "The old lake is very cold. ".repeat(36), { evidence: [{ text: lakes(200_000) }] }],
    ["extract", lakes(260_000), { properties: times(100, (n) => `property ${n}`) }],
    ["compare", lakes(200_000), "The lake was 900 m deep."],
  ]).flat(),
  ["conflicts", times(2000, (n) => `${n}`)],
  ["verify", "Ice is cold.", { evidence: times(11_000, () => ({ text: "Ice is." })) }],
  ["check", `<p>${curie(30).replace("Curie", "<b>Curie</b>")}</p>`.repeat(5800), { format: "html" }],
];

/** A wiki's `fetch` whose whole pages come to nearly 2 MiB. */
export const withLongPages = (fetch) => async (url, init) => {
  const response = await fetch(url, init);
  if (!url.includes("action=parse")) return response;
  const reply = await response.json();
  const link = '<a href="/wiki/Water_(molecule)" class="mw-redirect" title="Water (molecule)">water</a>';
  const paragraph = `<p>${lakes(500).replaceAll("water", link)}</p>`;
  reply.parse.text += paragraph.repeat(2.08e6 / JSON.stringify(paragraph).length);
  return Response.json(reply);
};

/** No two of these have the same answer. */
export const POOL = [
  ...times(20, (n) => [
    "verify",
    `The bridge opened in ${1900 + n}.`,
    { evidence: [{ text: "The bridge opened in 1910." }] },
  ]),
  ...times(20, (n) => ["extract", film(n), { properties: ["release year"] }]),
  ...times(20, (n) => ["compare", `The bridge closed in ${1980 + n}.`, "The bridge closed in 1990."]),
  ...times(8, (n) => ["conflicts", [`${12 + n} dead after tram crash`, "Tram crash leaves 30 dead"]]),
  ...["Marie Curie was born in Warsaw.", "Canberra is in Australia.", "Mercury is a planet."].map((claim) => [
    "verify",
    claim,
  ]),
  ...["Marie Curie was a chemist. She was born in Warsaw.", "Canberra is in Australia.", "Java is an island."].map(
    (text) => ["check", text],
  ),
];

/** What the wiki does to a request that names the key. */
const WIKI_FAULTS = {
  Forbidden: () => new Response("", { status: 403 }),
  Halved: () => new Response('{"batchcomplete": true, "query": {"pa'),
  Erring: () => Response.json({ error: { code: "readapidenied", info: "No." } }),
  Dropped: () => Promise.reject(new Error("The wiki hangs up.")),
  Hanging: (signal) => pause(60_000, undefined, { signal }),
  Flaky: (_, isFirst) => isFirst && new Response("", { status: 503 }),
  Limited: (_, isFirst) => isFirst && new Response("", { status: 429, headers: { "Retry-After": "0.1" } }),
};

export function withFaults(fetch) {
  const seen = new Set();
  return async (url, init) => {
    const fault = Object.entries(WIKI_FAULTS).find(([name]) => url.toLowerCase().includes(name.toLowerCase()))?.[1];
    const isFirst = !seen.has(url);
    seen.add(url);
    return (await fault?.(init.signal, isFirst)) || fetch(url, init);
  };
}

/** A name that no cache has seen. */
const claimOf = (fault, n) => `${fault} Quib${n} exists.`;
const failing = (fault, code) => (edge, n) => assert.rejects(edge.verify(claimOf(fault, n)), { code });
const recovering = (fault) => async (edge, n) =>
  assert.equal((await edge.verify(claimOf(fault, n))).verdict, "not-enough-info");
const refusing = (code, body, headers) => async (edge) =>
  assert.equal((await problemOf(await edge.post("verify", body, { ...HEADERS, ...headers }))).code, code);
const leaving = (verb, body) => async (edge, n) => {
  const leave = edge.begin(verb, body(n));
  await pause(20 + ((n * 37) % 900));
  leave();
};

/** Each throws unless the worker does what it should. */
export const FAULTS = [
  failing("Forbidden", "wiki-error"),
  refusing("invalid-input", '{"claim": "Ice'),
  leaving("check", () => ({ text: curie(400) })),
  failing("Halved", "wiki-error"),
  refusing("invalid-option", '{"claim": "Ice is cold.", "wiki": "elsewhere"}'),
  recovering("Flaky"),
  leaving("verify", (n) => ({ claim: claimOf("Hanging", n) })),
  failing("Erring", "wiki-error"),
  refusing("unauthorized", "{}", { Authorization: "Bearer wrong" }),
  recovering("Limited"),
  refusing("input-too-large", JSON.stringify({ claim: "word ".repeat(300) })),
  leaving("extract", (n) => ({ text: film(n) })),
  failing("Dropped", "wiki-unreachable"),
  refusing("input-too-large", JSON.stringify({ claim: "word ".repeat(53_000) })),
  (edge, n) => assert.rejects(call(edge, ["check", claimOf("Forbidden", n)]), /HTTP 403/),
];

// `dubito/edge` in Node, where a test can also hold a stream unread and move the clock.
import assert from "node:assert/strict";
import { after, it } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { createHandler } from "dubito/edge";
import { call } from "../bench/calls.js";
import { clientOf, HEADERS } from "./support/edge-client.js";
import { startTestWiki } from "./support/wiki.js";
import { TOKEN } from "./support/workerd.js";

const wiki = await startTestWiki();
after(wiki.stop);
const CLAIM = "Marie Curie was born in Warsaw.";
const slow = { timeout: 120_000 };

function start(options) {
  const handle = createHandler({ token: TOKEN, wiki: wiki.api, ...options });
  const fetch = (path, init) => handle(new Request(`http://127.0.0.1${path}`, init));
  return { ...clientOf(fetch), fetch, calls: async () => (await (await fetch("/health")).json()).calls };
}

const shared = start();

it("answers every call at once", slow, async () => {
  const [result, findings, facts, comparison, conflicts] = await Promise.all([
    shared.verify("Canberra is the capital of Australia."),
    call(shared, ["check", "Marie Curie was a chemist. She was born in Vienna."]),
    shared.extract("Harrow Lane is a 2011 film directed by Ivo Maresh.", { properties: ["director"] }),
    shared.compare("The bridge was closed in 1990.", "The bridge closed in 1990."),
    shared.conflicts(["12 dead after tram crash in New Halden", "Tram crash in New Halden leaves 30 dead"]),
  ]);
  assert.deepEqual(
    [result.verdict, findings.map(({ dubious }) => dubious), facts[0].value, comparison.relation, conflicts.length],
    ["supported", [false, true], "Ivo Maresh", "entailment", 1],
  );
});

it("pauses a stream that nobody reads, serves others meanwhile, and ends it when it is cancelled", slow, async () => {
  // These need no model, so without the pause they would all be written before the claim is verified.
  const body = JSON.stringify({ text: "The company was founded in 1800. ".repeat(12) });
  const response = await shared.fetch("/v1/check", { method: "POST", headers: HEADERS, body });
  assert.equal((await shared.verify(CLAIM)).verdict, "supported");
  await pause(200);
  assert.equal(await shared.calls(), 1);
  await response.body.cancel();
  assert.equal(await shared.calls(), 0);
});

it("starts anew when the runtime has cut a call off", slow, async (t) => {
  t.mock.method(console, "error", () => {});
  const body = new ReadableStream();
  const lost = shared.fetch("/v1/verify", { method: "POST", headers: HEADERS, body, duplex: "half" });
  while ((await shared.calls()) === 0) await pause(10);
  const later = Date.now() + 100_000;
  t.mock.method(Date, "now", () => later);
  assert.deepEqual(await (await shared.fetch("/health")).json(), { status: "ok", loaded: false, calls: 0 });
  assert.equal((await lost).status, 500);
  assert.equal((await shared.verify(CLAIM)).verdict, "supported");
});

it("sends Wikipedia nothing without a contact, and does the rest", slow, async (t) => {
  const fetch = t.mock.fn(() => Promise.reject(new Error("There is no network.")));
  const client = start({ wiki: undefined, fetch });
  await assert.rejects(client.verify(CLAIM), { code: "misconfigured", message: /DUBITO_CONTACT/ });
  await assert.rejects(call(client, ["check", CLAIM]), { code: "misconfigured" });
  assert.equal((await client.verify(CLAIM, { evidence: [{ text: CLAIM }] })).verdict, "supported");
  assert.equal(fetch.mock.callCount(), 0);
});

it("works without a cache that fails", slow, async () => {
  const fail = () => Promise.reject(new Error("The cache is down."));
  assert.equal((await start({ cache: { match: fail, put: fail } }).verify(CLAIM)).verdict, "supported");
});

it("refuses bad options at once", () => {
  for (const [options, message] of [
    [{ tokken: TOKEN }, /tokken/],
    [{ token: "two words" }, /ASCII/],
    [{ open: "true" }, /boolean/],
    [{ origins: ["https://*.example.org"] }, /origins/],
    [{ wiki: "wiki" }, /not a URL/],
    [{ deadline: 0 }, /seconds/],
  ]) {
    assert.throws(() => createHandler(options), { name: "DubitoError", code: "invalid-option", message });
  }
});

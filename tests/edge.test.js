// The edge worker under real workerd, with the real pack and a real MediaWiki. contract.test.js has its verdicts.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, describe, it } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { call } from "../bench/calls.js";
import { HEADERS, OPENAPI, problemOf, success, withClient } from "./support/edge-client.js";
import { ROOT, startTestWiki } from "./support/wiki.js";
import { proxyWiki, startEdge, TOKEN } from "./support/workerd.js";

const wiki = await startTestWiki();
const proxy = await proxyWiki(wiki.api);
after(() => {
  proxy.stop();
  wiki.stop();
});

const CLAIM = "Marie Curie was born in Warsaw.";
const GIVEN = { claim: CLAIM, evidence: [{ text: CLAIM }] };
const FILM = "Harrow Lane is a 2011 film directed by Ivo Maresh.";
/** It takes long to search for what it lacks. */
const FILMS = `${FILM} `.repeat(5000);
const PAGE = "https://reader.example";
const slow = { timeout: 120_000 };

/** Sentences that each need a search of their own. */
const lakes = (name, count) => Array.from({ length: count }, (_, n) => `${name} Lake ${n} is in Finland.`).join(" ");

const start = async (env, options) => withClient(await startEdge({ DUBITO_WIKI: proxy.api, ...env }, options));

async function own(t, env, options) {
  const edge = await start(env, options);
  t.after(edge.stop);
  return edge;
}

async function until(condition) {
  while (!(await condition())) await pause(20);
}

const hasCalls = (edge, count) => until(async () => (await edge.health()).calls === count);
const stillWorks = async (edge) => assert.equal((await edge.verify(CLAIM, GIVEN)).verdict, "supported");

async function refused(response, status, code, words = /./) {
  const problem = await problemOf(await response);
  assert.deepEqual([problem.status, problem.code], [status, code]);
  assert.match(problem.detail, words);
}

/** Makes the wiki hang. Gives the set of its open requests. */
function hang() {
  const open = new Set();
  proxy.fetch = (_, { signal }) => {
    open.add(signal);
    return new Promise((_, reject) => signal.addEventListener("abort", () => reject(open.delete(signal))));
  };
  return open;
}

/** Gives the list of the wiki's requests from now on. */
function record() {
  const sent = [];
  proxy.fetch = (url, init) => sent.push({ url, ...init }) && fetch(url, init);
  return sent;
}

describe("a worker with a token", () => {
  let edge;
  before(async () => {
    edge = await start({ DUBITO_ORIGINS: `https://other.example, ${PAGE}/`, DUBITO_CONTACT: "me@example.org" });
  });
  after(() => edge.stop());
  afterEach(record);

  it("refuses a call without it, and loads nothing for that", async () => {
    for (const Authorization of ["", "Bearer", "Bearer wrong", `Bearer ${TOKEN}x`, `Basic ${TOKEN}`, TOKEN]) {
      const response = await edge.post("verify", JSON.stringify(GIVEN), { ...HEADERS, Authorization });
      assert.equal(response.headers.get("WWW-Authenticate"), "Bearer");
      await refused(response, 401, "unauthorized");
    }
    assert.deepEqual(await edge.health(), { status: "ok", loaded: false, calls: 0 });
  });

  it("has only its routes, and does not serve its assets", async () => {
    for (const path of ["/", "/v1/verify/", "/v1/constructor", ...readdirSync(edge.assets).map((file) => `/${file}`)]) {
      await refused(edge.fetch(path, { headers: HEADERS }), 404, "not-found");
    }
    const response = await edge.fetch("/v1/verify", { headers: HEADERS });
    assert.equal(response.headers.get("Allow"), "POST, OPTIONS");
    await refused(response, 405, "method-not-allowed");
    await refused(edge.fetch("/health", { method: "POST" }), 405, "method-not-allowed");
    assert.equal((await edge.fetch("/health", { method: "HEAD" })).status, 200);
  });

  it("lets only the pages of listed origins call and read", async () => {
    const preflight = (Origin) => edge.fetch("/v1/check", { method: "OPTIONS", headers: { Origin } });
    const { status, headers } = await preflight(PAGE);
    assert.deepEqual([status, headers.get("Access-Control-Allow-Origin")], [204, PAGE]);
    assert.equal(headers.get("Access-Control-Allow-Headers"), "Authorization, Content-Type");
    for (const stranger of [`${PAGE}.example.org`, "http://reader.example", "null"]) {
      const response = await preflight(stranger);
      assert.equal(response.headers.get("Access-Control-Allow-Origin"), null);
      await refused(response, 403, "origin-not-allowed");
    }
    const refusal = await edge.post("verify", "{}", { Origin: PAGE });
    const shared = ["Access-Control-Allow-Origin", "Access-Control-Expose-Headers", "Vary"];
    assert.deepEqual(
      [refusal.status, ...shared.map((name) => refusal.headers.get(name))],
      [401, PAGE, "Retry-After", "Origin"],
    );
  });

  it("refuses a bad body with its cause, before it loads anything", async () => {
    const huge = JSON.stringify({ text: "word ".repeat(53_000) });
    for (const [body, status, code, words, headers] of [
      ["{}", 415, "unsupported-media-type", /application\/json/, { "Content-Type": "text/plain" }],
      ["{}", 415, "unsupported-media-type", /uncompressed/, { "Content-Encoding": "gzip" }],
      ["", 400, "invalid-input", /not JSON/],
      ['{"text": "Ice', 400, "invalid-input", /not JSON/],
      [Buffer.from('{"text": "Zoë"}', "latin1"), 400, "invalid-input", /UTF-8/],
      ["null", 400, "invalid-input", /object/],
      ['["Ice is cold."]', 400, "invalid-input", /object/],
      ["{}", 400, "invalid-input", /text must be a string/],
      [JSON.stringify({ text: CLAIM, wiki: wiki.api }), 400, "invalid-option", /no option `wiki`/],
      [JSON.stringify({ text: CLAIM, signal: {} }), 400, "invalid-option", /no option `signal`/],
      [JSON.stringify({ text: "*a* ".repeat(12_501), format: "markdown" }), 413, "input-too-large", /Markdown/],
      [huge, 413, "input-too-large", /262144 bytes/],
      [new Blob([huge]).stream(), 413, "input-too-large", /262144 bytes/],
    ]) {
      await refused(edge.post("check", body, { ...HEADERS, ...headers }), status, code, words);
    }
    await assert.rejects(edge.conflicts(Array(2001).fill("A post")), { code: "input-too-large", message: /2000/ });
    assert.deepEqual(await edge.health(), { status: "ok", loaded: false, calls: 0 });
  });

  it("answers the OpenAPI file's examples, all at once on a cold isolate", slow, async () => {
    const paths = Object.entries(OPENAPI.paths).filter(([, { post }]) => post);
    const answer = async ([path, { post }]) => {
      const body = `\ufeff${JSON.stringify(post.requestBody.content["application/json"].example)}`;
      const response = await edge.post(post.operationId, body, {
        ...HEADERS,
        "Content-Type": "Application/JSON; charset=utf-8",
      });
      return (await response.text())
        .trim()
        .split("\n")
        .map((line) => success(JSON.parse(line), response, path));
    };
    const answers = await Promise.all([...paths, ...paths].map(answer));
    const [[result], findings, [facts], [comparison], [conflicts]] = answers;
    assert.deepEqual(
      [
        result.verdict,
        findings.map((line) => line.verdict ?? line),
        facts[0].value,
        comparison.relation,
        conflicts.length,
      ],
      ["refuted", ["supported", "refuted", { done: true }], "Ivo Maresh", "contradiction", 1],
    );
    assert.deepEqual(answers.slice(paths.length), answers.slice(0, paths.length));
  });

  it("tells the wiki its contact, and never fetches a caller's URL", slow, async () => {
    const sent = record();
    const { evidence } = await edge.verify(CLAIM, { evidence: [{ text: CLAIM, url: proxy.api }] });
    assert.deepEqual([evidence[0].url, sent], [proxy.api, []]);
    await edge.verify("Mercury is a planet.");
    assert.match(sent[0].headers["User-Agent"], /^Dubito\/\S+ \(me@example\.org\)$/);
  });

  it("reads long pages from several calls, and only the infobox of one that is too long", slow, async () => {
    const padded = (bytes) => async (url, init) => {
      const json = await (await fetch(url, init)).text();
      return new Response(url.includes("action=parse") && !url.includes("section=0") ? json.padStart(bytes) : json);
    };
    const claims = ["The Orla Tunnel is 310 m long.", "A flood closed the Orla Tunnel in 1967."];
    const verdicts = (checker) => Promise.all(claims.map(async (claim) => (await checker.verify(claim)).verdict));
    proxy.fetch = padded(2_000_000);
    assert.deepEqual(await verdicts(edge), ["supported", "supported"]);
    proxy.fetch = padded(2_200_000);
    const fresh = await start();
    assert.deepEqual(await verdicts(fresh).finally(fresh.stop), ["supported", "not-enough-info"]);
  });

  it("bounds its line and its connections, and frees them when the clients leave", slow, async () => {
    const open = hang();
    const leaves = Array.from({ length: 32 }, (_, n) =>
      n % 2
        ? edge.begin("verify", { claim: `Keld Hill ${n} is high.` })
        : edge.begin("check", { text: lakes(`Keld${n}`, 9) }),
    );
    await hasCalls(edge, 32);
    await until(() => open.size >= 3);
    await refused(edge.post("verify", JSON.stringify(GIVEN)), 503, "busy");
    await refused(edge.post("verify", "{}", {}), 401, "unauthorized");
    assert.equal(open.size, 3);
    for (const leave of leaves) leave();
    await hasCalls(edge, 0);
    await until(() => open.size === 0);
    record();
    assert.equal((await edge.verify("Java is an island of Indonesia.")).verdict, "supported");
  });

  it("answers others while long texts are read, and stops reading them when their clients leave", slow, async () => {
    const body = { text: FILMS, properties: ["spouse", "budget", "height"] };
    const leaves = Array.from({ length: 9 }, () => edge.begin("extract", body));
    await hasCalls(edge, 9);
    await stillWorks(edge);
    assert.equal((await edge.extract(FILM, { properties: ["director"] }))[0].value, "Ivo Maresh");
    assert.equal((await edge.health()).calls, 9);
    for (const leave of leaves) leave();
    await hasCalls(edge, 0);
  });

  it("ends a text that asks too much of the wiki, and `within` goes on from there", slow, async () => {
    const [text, sent, findings] = [lakes("Orla", 40), record(), []];
    const read = async (start) => {
      for await (const finding of edge.check(text, { within: { start, end: text.length } })) findings.push(finding);
    };
    await assert.rejects(read(0), { code: "too-many-wiki-requests", retryAfter: 20 });
    assert(sent.length <= 60 && findings.length > 0, `${sent.length} requests gave ${findings.length} findings`);
    await read(findings.at(-1).end);
    assert.equal(findings.map(({ start, end }) => text.slice(start, end)).join(" "), text);
    assert(findings.every(({ verdict }) => verdict !== "unchecked"));
  });

  it("has logged nothing", () => assert.equal(edge.log, ""));
});

describe("a worker's settings", () => {
  it("close it when the token is missing or blank", async (t) => {
    for (const DUBITO_TOKEN of [undefined, "", " "]) {
      const edge = await own(t, { DUBITO_TOKEN, DUBITO_OPEN: "false" });
      for (const Authorization of ["", "Bearer ", "Bearer undefined", "Bearer null"]) {
        await refused(edge.post("verify", "{}", { ...HEADERS, Authorization }), 401, "unauthorized", /closed/);
      }
    }
  });

  it("may open it", async (t) => {
    const edge = await own(t, { DUBITO_TOKEN: "", DUBITO_OPEN: "true", DUBITO_ORIGINS: "*" });
    const response = await edge.post("verify", "{}", { "Content-Type": "application/json", Origin: PAGE });
    assert.equal(response.headers.get("Access-Control-Allow-Origin"), "*");
    await refused(response, 400, "invalid-input");
  });

  it("fail every call when one is wrong, and the log says why", slow, async (t) => {
    for (const [env, words] of [
      [{ DUBITO_OPEN: "yes" }, /DUBITO_OPEN/],
      [{ DUBITO_OPEN: "true" }, /not both/],
      [{ DUBITO_ORIGINS: `${PAGE}/app` }, /origins/],
      [{ DUBITO_DEADLINE: "soon" }, /deadline/],
      [{ DUBITO_CONTACT: "me" }, /contact/],
      [{ DUBITO_WIKI: `${proxy.api}?x` }, /api\.php/],
    ]) {
      const edge = await own(t, env);
      await refused(edge.post("verify", JSON.stringify(GIVEN)), 500, "misconfigured");
      await until(() => words.test(edge.log));
    }
  });

  it("are the same for workerd and for Cloudflare", () => {
    const [capnp, json] = ["workerd.capnp", "wrangler.json"].map((file) =>
      readFileSync(join(ROOT, "edge", file), "utf8"),
    );
    const { compatibility_date, compatibility_flags, assets } = JSON.parse(json);
    assert(capnp.includes(`compatibilityDate = "${compatibility_date}"`));
    assert.deepEqual([compatibility_flags, assets.run_worker_first], [undefined, true]);
  });
});

describe("a worker's faults", () => {
  afterEach(record);

  it("a deadline ends a call, a stream and a body that never comes", slow, async (t) => {
    const edge = await own(t, { DUBITO_DEADLINE: "1.5" });
    await edge.verify(CLAIM, GIVEN).catch(() => until(async () => (await edge.health()).loaded));
    const open = hang();
    const endless = new ReadableStream({ start: (controller) => controller.enqueue(Buffer.from("{")) });
    await Promise.all([
      assert.rejects(edge.verify(CLAIM), { code: "deadline-passed", retryAfter: 5 }),
      assert.rejects(call(edge, ["check", CLAIM]), { code: "deadline-passed" }),
      assert.rejects(edge.extract(FILMS, { properties: ["spouse"] }), { code: "deadline-passed" }),
      refused(edge.post("verify", endless), 503, "deadline-passed"),
    ]);
    await until(() => open.size === 0);
    await hasCalls(edge, 0);
    await stillWorks(edge);
  });

  it("a failed load is tried again, and one whose client has left goes on", slow, async (t) => {
    const edge = await own(t);
    const { files } = JSON.parse(readFileSync(join(edge.assets, "manifest.json"), "utf8"));
    const damaged = async ({ file }, work) => {
      const [path, bytes] = [join(edge.assets, file), readFileSync(join(edge.assets, file))];
      rmSync(path);
      await Promise.all([1, 2].map(() => assert.rejects(work(), { code: "pack-unavailable", retryAfter: 5 })));
      writeFileSync(path, Buffer.from(bytes).reverse());
      await assert.rejects(work(), { code: "pack-damaged" });
      writeFileSync(path, bytes);
    };
    await damaged(
      files.findLast(({ lazy }) => !lazy),
      () => edge.verify(CLAIM, GIVEN),
    );

    hang();
    const leave = edge.begin("verify", { claim: CLAIM });
    await hasCalls(edge, 1);
    leave();
    await until(async () => (await edge.health()).loaded);

    await damaged(
      files.find(({ lazy }) => lazy),
      () => edge.extract(FILM),
    );
    const leaveExtractor = edge.begin("extract", { text: FILMS, properties: ["spouse"] });
    await hasCalls(edge, 1);
    const waiting = edge.extract(FILM, { properties: ["director"] });
    leaveExtractor();
    assert.equal((await waiting)[0].value, "Ivo Maresh");
    await hasCalls(edge, 0);
  });

  it("a trap fails the calls under way, and the next call gets a new engine", slow, async (t) => {
    // Rust panics when it cannot make an AbortController. The error's message goes into the panic's.
    const prelude = `
      let isArmed = false;
      const realFetch = fetch;
      globalThis.fetch = (url, init) => realFetch(url, init).finally(() => (isArmed ||= url.includes("Quibblesworth")));
      globalThis.AbortController = class extends AbortController {
        constructor() {
          super();
          if (isArmed && new Error().stack.split("\\n").slice(0, 6).join().includes("wasm")) {
            isArmed = false;
            throw new Error("Quibblesworth");
          }
        }
      };`;
    const edge = await own(t, {}, { prelude });
    const bystander = edge.extract(FILMS, { properties: ["spouse"] });
    await Promise.all([
      assert.rejects(bystander, { code: "internal" }),
      hasCalls(edge, 1).then(() =>
        assert.rejects(edge.verify("Quibblesworth Pym invented the zither."), { code: "internal" }),
      ),
    ]);
    assert.deepEqual(await edge.health(), { status: "ok", loaded: false, calls: 0 });
    assert.equal((await edge.verify(CLAIM)).verdict, "supported");
    assert.match(edge.log, /panicked at src\/\S+\.rs:\d+/);
    assert.doesNotMatch(edge.log, /Quibblesworth/);
  });

  it("only the wiki's sound replies are cached, and another isolate gets those", slow, async (t) => {
    const first = await own(t);
    for (const reply of [
      () => Response.json({ error: { code: "readapidenied", info: "No." } }),
      () => new Response('{"batchcomplete": true, "query": {"pa'),
      () => new Response("<html>Sign in</html>"),
      () => Response.json({ batchcomplete: true }, { status: 403 }),
    ]) {
      proxy.fetch = reply;
      await refused(first.post("verify", JSON.stringify({ claim: CLAIM })), 502, "wiki-error");
    }
    record();
    const result = await first.verify(CLAIM);
    assert.equal(result.verdict, "supported");

    const [second, sent] = [await own(t, {}, { cache: first.cache }), record()];
    assert.deepEqual([await second.verify(CLAIM), sent], [result, []]);
    assert.equal(first.log + second.log, "");
  });
});

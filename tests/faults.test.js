// Faults of the wiki and of the worker, in Node. Those of downloads, the cache and the GPU are in browser.test.js.
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { after, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { createChecker } from "dubito";
import { listen } from "./support/browser.js";
import { FALSE_CLAIM } from "./support/contract.js";
import { crashes, SABOTAGE } from "./support/crashes.js";
import { ROOT, SAMPLE_PAGES, startTestWiki } from "./support/wiki.js";

const wiki = await startTestWiki();
const dist = join(ROOT, "pkg/dist");
const copy = mkdtempSync(join(tmpdir(), "dubito-"));
after(() => {
  wiki.stop();
  rmSync(copy, { recursive: true });
});
cpSync(dist, copy, { recursive: true, filter: (path) => path !== join(dist, "models") });
writeFileSync(join(copy, "package.json"), '{ "type": "module" }');
writeFileSync(join(copy, "worker.js"), SABOTAGE + readFileSync(join(dist, "worker.js")));
const sabotaged = await import(pathToFileURL(join(copy, "index.js")));

function* endless(chunk) {
  for (;;) yield chunk;
}
const half = (body) => body.slice(0, body.length / 2);

/** Each answers in the wiki's place, given the real reply's body. */
const WIKI_FAULTS = [
  ["hangs", "wiki-timeout", () => {}],
  ["stops in mid-reply", "wiki-timeout", (response, body) => response.write(half(body))],
  ["sends 429", "wiki-rate-limited", (response) => response.writeHead(429, { "Retry-After": "1" }).end("Too many")],
  ["sends 503", "wiki-error", (response) => response.writeHead(503).end("<h1>Back soon</h1>")],
  ["sends an error with status 200", "wiki-error", (response) => response.end('{"error":{"code":"oops","info":"No"}}')],
  ["sends a web page with status 200", "wiki-error", (response) => response.end("<html>Log in</html>")],
  ["sends half its JSON", "wiki-error", (response, body) => response.end(half(body))],
  [
    "hangs up after half its JSON",
    "wiki-unreachable",
    (response, body) => response.write(half(body), () => response.destroy()),
  ],
  ["sends an endless body", "wiki-error", (response) => Readable.from(endless(" ".repeat(1 << 16))).pipe(response)],
  [
    "sends an endless continue",
    "wiki-error",
    (response, body) => {
      const { query } = JSON.parse(body);
      for (const page of query?.pages ?? []) delete page.extract;
      response.end(JSON.stringify({ query, continue: { excontinue: 1, continue: `||${Math.random()}` } }));
    },
  ],
];

describe("a wiki's fault is an error, is not remembered, and leaves no request open", { concurrency: true }, () => {
  for (const [name, code, fault] of WIKI_FAULTS) {
    test(`when it ${name}`, { timeout: 120_000 }, async (t) => {
      let answer = fault;
      const closings = [];
      const proxy = await listen(async (request, response) => {
        const own = answer;
        closings.push(new Promise((resolve) => response.on("close", resolve)));
        const body = await (await fetch(wiki.api + new URL(request.url, wiki.api).search)).text();
        own(response, body);
      });
      t.after(proxy.stop);
      const checker = await createChecker({ wiki: `${proxy.origin}/api.php` });
      t.after(() => checker.dispose());

      const [{ value: finding }] = await Promise.all([
        checker.check(`${FALSE_CLAIM}.`).next(),
        assert.rejects(checker.verify(FALSE_CLAIM), { name: "DubitoError", code }),
      ]);
      assert.deepEqual([finding.verdict, finding.dubious, finding.error.code], ["unchecked", false, code]);
      await Promise.all(closings);

      answer = (response, body) => response.end(body);
      assert.equal((await checker.verify(FALSE_CLAIM)).verdict, "refuted");
    });
  }
});

describe("a worker in Node", () => {
  const context = { ...sabotaged, pages: SAMPLE_PAGES, models: join(dist, "models") };
  for (const [name, scenario] of Object.entries(crashes)) test(name, { timeout: 60_000 }, () => scenario(context));
});

test("arguments that a framework has made reactive reach the worker", async (t) => {
  const checker = await createChecker({ pages: new Proxy(SAMPLE_PAGES, {}) });
  t.after(() => checker.dispose());
  const properties = new Proxy(["director"], {});
  const [fact] = await checker.extract("Harrow Lane is a 2011 film directed by Ivo Maresh.", { properties });
  assert.equal(fact.value, "Ivo Maresh");
});

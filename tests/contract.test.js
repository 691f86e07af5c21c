// The contract, in Node, in Chromium and against workerd, with the real pack and a real MediaWiki.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import * as dubito from "dubito";
import { launch, serve } from "./support/browser.js";
import { scenarios } from "./support/contract.js";
import { clientOf } from "./support/edge-client.js";
import { freePort, ROOT, SAMPLE_PAGES, startTestWiki } from "./support/wiki.js";
import { proxyWiki, startEdge } from "./support/workerd.js";

const wiki = await startTestWiki();
const site = await serve(ROOT);
after(() => {
  site.stop();
  wiki.stop();
});
const settings = {
  wiki: wiki.api,
  deadWiki: `http://127.0.0.1:${await freePort()}/w/api.php`,
  pages: SAMPLE_PAGES,
  models: `${site.origin}/pkg/dist/models`,
};

describe("in Node", () => {
  let checker;
  before(async () => {
    checker = await dubito.createChecker({ wiki: wiki.api });
  });
  after(() => checker.dispose());

  for (const [name, scenario] of Object.entries(scenarios)) {
    it(name, { timeout: 120_000 }, () => scenario({ ...dubito, ...settings, checker }));
  }

  it("asking for WebGPU where there is none is an error", async () => {
    await assert.rejects(dubito.createChecker({ wiki: wiki.api, device: "webgpu" }), { code: "device-unavailable" });
  });
});

describe("in Chromium", () => {
  let browser;
  let page;
  before(async () => {
    browser = await launch();
    page = await browser.newPage();
    await page.goto(`${site.origin}/blank`);
    await page.evaluate(async (settings) => {
      const dubito = await import("/pkg/dist/index.js");
      globalThis.context = {
        ...dubito,
        ...settings,
        checker: await dubito.createChecker({ wiki: settings.wiki, device: "cpu" }),
      };
    }, settings);
  });
  after(() => browser.close());

  for (const name of Object.keys(scenarios)) {
    const run = async (name) => (await import("/tests/support/contract.js")).scenarios[name](globalThis.context);
    it(name, { timeout: 120_000 }, () => page.evaluate(run, name));
  }
});

describe("against workerd", () => {
  // Of what HTTP has no form for: a checker's own options and life, `extractPage`, and the arguments of `fetch`.
  const NOT_OVER_HTTP = [
    "a checker tells its device",
    "the accurate pack reads a claim again before it is flagged",
    "own pages need no wiki, and loading reports its progress",
    "only names and keywords go to the wiki, anonymously, and once",
    "what only a program can pass is refused too",
    "bad options are refused before any download",
    "a damaged pack is refused, and a sound one then loads",
    "cancelling a check stops its requests, and disposing ends the checker",
    "loading can be cancelled",
    "a page's infobox is held against its prose",
    "the extractor is fetched when it is first used, and again after a failure",
  ];
  /** A worker of its own, whose requests to the wiki go through `fetch`. */
  async function createChecker({ wiki: api, fetch }) {
    const proxy = fetch && (await proxyWiki(api, fetch));
    const edge = await startEdge({ DUBITO_WIKI: proxy?.api ?? api });
    return { ...clientOf(edge.fetch), dispose: () => Promise.all([edge.stop(), proxy?.stop()]) };
  }
  let checker;
  before(async () => {
    checker = await createChecker({ wiki: wiki.api });
  });
  after(() => checker.dispose());

  for (const [name, scenario] of Object.entries(scenarios).filter(([name]) => !NOT_OVER_HTTP.includes(name))) {
    it(name, { timeout: 120_000 }, () => scenario({ ...dubito, ...settings, createChecker, checker }));
  }
});

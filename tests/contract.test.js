// The contract, in Node and in Chromium, with the real pack and a real MediaWiki.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import * as dubito from "dubito";
import { launch, serve } from "./support/browser.js";
import { scenarios } from "./support/contract.js";
import { freePort, ROOT, SAMPLE_PAGES, startTestWiki } from "./support/wiki.js";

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

// The site, as a visitor uses it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, serve } from "./support/browser.js";
import { FALSE_CLAIM } from "./support/contract.js";
import { FALSE_SENTENCE, firstUnderline, inspect, underlines } from "./support/page.js";
import { ROOT, startTestWiki } from "./support/wiki.js";

const wiki = await startTestWiki();
const site = await serve(join(ROOT, "www/dist"));
const browser = await launch();
after(async () => {
  await browser.close();
  site.stop();
  wiki.stop();
});

/** The page's requests for Wikipedia never leave the browser: `wikipedia` answers them. */
async function open(t, wikipedia, options = {}) {
  const page = await browser.newPage({ viewport: { width: 900, height: 820 }, ...options });
  t.after(() => page.close());
  await page.route("https://en.wikipedia.org/**", wikipedia);
  await page.goto(`${site.origin}/?device=cpu`);
  return page;
}

/** With its links pointing to Wikipedia too. */
async function fromTestWiki(route) {
  const response = await route.fetch({ url: wiki.api + new URL(route.request().url()).search });
  const body = (await response.text()).replaceAll(new URL(wiki.api).origin, "https://en.wikipedia.org");
  await route.fulfill({ response, body });
}

const choose = (page, name) => page.getByRole("link", { name }).press("Enter");

async function verify(page, claim) {
  await page.getByLabel("Claim").fill(claim);
  await page.keyboard.press("Enter");
}

const verdict = (page) => page.locator("#result .dubito-card").getAttribute("data-verdict");

test("an article shows progress, is underlined, and is corrected with one click", async (t) => {
  const page = await open(t, fromTestWiki);
  await inspect(page, "site-empty");
  assert.deepEqual(
    site.requests.filter((path) => /models|wasm/.test(path)),
    [],
    "it downloads before it is asked to",
  );
  const held = new Promise((resolve) => page.route("**/small-embeddings-00*", resolve, { times: 1 }));
  await page.getByRole("button", { name: "Check the article" }).press("Enter");
  const route = await held;
  await page.getByText(/Loading the models: \d\d of \d\d MB/).waitFor();
  assert.ok(await page.getByRole("progressbar").evaluate((bar) => bar.value > 0.4 && bar.value < 1));
  await route.continue();

  await underlines(page, ["She was born in Vienna and moved to Paris in 1891.", FALSE_SENTENCE]);
  await page.getByText("Done: 2 of 4 claims dubious.").waitFor();
  await page.mouse.click(...(await firstUnderline(page)));
  const card = page.getByRole("dialog");
  assert.match(await card.textContent(), /Wikipedia disagrees.*born in Warsaw/);
  assert.match(
    await card.getByRole("link", { name: "Marie Curie" }).getAttribute("href"),
    /\/wiki\/Marie_Curie#:~:text=/,
  );
  assert.match(await card.getByRole("link", { name: "CC BY-SA 4.0" }).getAttribute("href"), /creativecommons/);
  await inspect(page, "site-article");
  await card.getByRole("button", { name: "Change to “Warsaw”" }).click();
  await page.getByText("Done: 1 of 4 claims dubious.").waitFor();
  await underlines(page, [FALSE_SENTENCE]);
  assert.match(await page.getByLabel("Article").inputValue(), /born in Warsaw and moved/);
});

test("a claim shows each stage, and the other tools work by keyboard", async (t) => {
  const page = await open(t, fromTestWiki);
  await choose(page, "Verify a claim");
  await verify(page, FALSE_CLAIM);
  assert.equal(await verdict(page), "refuted");
  await page.getByText("How it got there").press("Enter");
  assert.match(await page.locator(".stages ol").textContent(), /Everyday Robots.*The judge stopped here/);
  await inspect(page, "site-verify");
  await verify(page, "Zorblat is a <i>village</i> in Norway.");
  await page.getByText("Zorblat is a <i>").waitFor();
  assert.match(await page.locator("#result").textContent(), /<i>village<\/i>.*<img src=x onerror=alert\(1\)> & <b>/);
  assert.equal(await page.locator("#result :is(img, b, i)").count(), 0);

  await choose(page, "Extract an infobox");
  await page.getByRole("button", { name: "Extract" }).press("Enter");
  assert.match(await page.getByRole("table").textContent(), /directorIvo Maresh.*starringTom AskeIlse VargaDan Okoye/);
  await inspect(page, "site-extract");
  await choose(page, "Compare posts");
  await page.getByRole("button", { name: "Compare" }).press("Enter");
  await page.getByText("They contradict each other").waitFor();
  await inspect(page, "site-compare");
});

test("with no network it says so, and every example works on the sample pages, on a phone", async (t) => {
  const page = await open(t, (route) => route.abort(), { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  await choose(page, "Verify a claim");
  const examples = page.locator("#examples button");
  await examples.first().click();
  assert.match(await page.getByRole("alert").textContent(), /You may be offline/);
  assert.equal(await page.locator("#result").isVisible(), false);
  await inspect(page, "site-offline");
  await page.getByRole("button", { name: "Use the sample pages" }).click();
  assert.equal(await verdict(page), "refuted");

  const verdicts = [];
  for (const example of await examples.all()) {
    await example.click();
    verdicts.push(await verdict(page));
  }
  assert.deepEqual(verdicts, ["refuted", "supported", "not-enough-info"]);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  await inspect(page, "site-phone");
  await verify(page, "?");
  assert.match(await page.getByRole("alert").textContent(), /no words/);
});

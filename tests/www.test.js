// The demo page, as a visitor uses it. With SCREENSHOTS set to a folder, it saves a picture of each state there.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, serve } from "./support/browser.js";
import { FALSE_CLAIM } from "./support/contract.js";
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

const fromTestWiki = async (route) =>
  route.fulfill({ response: await route.fetch({ url: wiki.api + new URL(route.request().url()).search }) });

async function shoot(page, name) {
  if (process.env.SCREENSHOTS)
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), fullPage: true });
}

async function check(page, claim) {
  await page.getByLabel("Claim").fill(claim);
  await page.keyboard.press("Enter");
}

const verdict = (page) => page.locator("#result:visible").getAttribute("data-verdict");

test("a typed claim shows progress, and is refuted with linked, attributed evidence", async (t) => {
  const page = await open(t, fromTestWiki);
  await shoot(page, "empty");
  assert.deepEqual(
    site.requests.filter((path) => /models|wasm/.test(path)),
    [],
    "it downloads before it is asked to",
  );
  let release;
  await page.route("**/small-layer-09*", (route) =>
    new Promise((resolve) => (release = resolve)).then(() => route.continue()),
  );
  await check(page, FALSE_CLAIM);
  await page.getByText(/Loading the models: 2\d of 4\d MB/).waitFor();
  assert.ok(await page.getByRole("progressbar").evaluate((bar) => bar.value > 0.4 && bar.value < 1));
  await shoot(page, "loading");
  while (!release) await page.waitForTimeout(20);
  release();

  assert.equal(await verdict(page), "refuted");
  assert.equal(
    await page.locator("blockquote").textContent(),
    "His debut solo album, Everyday Robots, was released in 2014.",
  );
  assert.match(await page.getByRole("link", { name: "Damon Albarn" }).getAttribute("href"), /\/wiki\/Damon_Albarn$/);
  assert.match(await page.getByRole("link", { name: "CC BY-SA 4.0" }).getAttribute("href"), /creativecommons/);
  await shoot(page, "refuted");

  await check(page, "Zorblat is a <i>village</i> in Norway.");
  await page.getByText("Zorblat is a <i>").waitFor();
  assert.match(await page.locator("#result").textContent(), /<i>village<\/i>.*<img src=x onerror=alert\(1\)> & <b>/);
  assert.equal(await page.locator("#result :is(img, b, i)").count(), 0);
});

test("with no network it says so, and every example works on the sample pages, on a phone", async (t) => {
  const page = await open(t, (route) => route.abort(), { viewport: { width: 360, height: 740 }, colorScheme: "dark" });
  const examples = await page.locator("#examples button").all();
  await examples[0].click();
  assert.match(await page.getByRole("alert").textContent(), /Could not reach en\.wikipedia\.org/);
  assert.equal(await page.locator("#result").isVisible(), false);
  await shoot(page, "offline");
  await page.getByRole("button", { name: "Use the sample pages" }).click();
  assert.equal(await verdict(page), "refuted");

  const verdicts = [];
  for (const example of examples) {
    await example.click();
    verdicts.push(await verdict(page));
    await shoot(page, `phone-${verdicts.at(-1)}`);
  }
  assert.deepEqual(verdicts, ["refuted", "supported", "refuted", "supported", "not-enough-info"]);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

  await check(page, "?");
  assert.match(await page.getByRole("alert").textContent(), /no words/);
});

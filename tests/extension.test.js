// The loaded extension in Chromium. The tests share one browser, and run in order.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchWithExtension, listen } from "./support/browser.js";
import { DIST, withLoopback } from "./support/extension.js";
import { eventually, FALSE_SENTENCE, firstUnderline, html, inspect, STORY, underlines } from "./support/page.js";
import { freePort, startTestWiki } from "./support/wiki.js";

const TOWER = "The Eiffel Tower is in Rome.";
const POSTS = "<p>12 dead after tram crash in New Halden</p><p>Tram crash in New Halden leaves 30 dead</p>";
const PAGES = {
  "/albarn": `<main><h1>Albarn</h1>${STORY}<p>Quibblesworth Pym wrote &lt;b&gt;tunes&lt;/b&gt;. Er ist ein sehr bekannter Sänger und Maler.</p>
    <textarea aria-label="Reply">Secret Name was born in 1950.</textarea></main>`,
  "/tower": `<main><p id="both">${TOWER} Björk was born in 1980.</p><div id="posts">${POSTS}</div></main>`,
};

const wiki = await startTestWiki();
/** What the wiki was asked. */
const asked = [];
const proxy = await listen(async ({ url }, response) => {
  asked.push(url);
  const reply = await fetch(wiki.api + new URL(url, wiki.api).search);
  response.writeHead(reply.status, { "Access-Control-Allow-Origin": "*" }).end(await reply.text());
});
const site = await listen(({ url }, response) =>
  response
    .writeHead(200, { "Content-Type": "text/html", "Content-Security-Policy": "default-src 'none'" })
    .end(html(PAGES[url] ?? "")),
);
const folder = withLoopback("chrome");
const context = await launchWithExtension(folder);
context.setDefaultTimeout(45_000);
const worker = context.serviceWorkers()[0] ?? (await context.waitForEvent("serviceworker"));
const origin = `chrome-extension://${new URL(worker.url()).host}`;
after(async () => {
  await context.close();
  for (const server of [site, proxy, wiki]) server.stop();
  rmSync(folder, { recursive: true });
});

async function open(url, size = { width: 800, height: 640 }) {
  const page = await context.newPage();
  await page.setViewportSize(size);
  await page.goto(url);
  return page;
}

const options = await open(`${origin}/options.html`);
const tabOf = (page) =>
  options.evaluate(async (url) => (await chrome.tabs.query({})).findLast((tab) => tab.url === url), page.url());
const badge = async (page) =>
  options.evaluate((tabId) => chrome.action.getBadgeText({ tabId }), (await tabOf(page)).id);
const panelFor = async (tab) => open(`${origin}/panel.html?tab=${tab.id}`, { width: 380, height: 820 });
const engines = () =>
  options.evaluate(async () => (await chrome.runtime.getContexts({ contextTypes: ["OFFSCREEN_DOCUMENT"] })).length);

async function choose(url, quality) {
  await options.bringToFront();
  await options.getByLabel("Wiki").fill(url);
  await options.getByLabel("Quality").selectOption(quality);
  await options.getByLabel("Device").selectOption("cpu");
  await options.getByLabel("Wiki").press("Enter");
  await options.getByText("Saved.").waitFor();
}

const [albarn, tower] = [await open(`${site.origin}/albarn`), await open(`${site.origin}/tower`)];

test("it asks for no site, says what leaves the device, and does nothing until it is asked", async () => {
  const manifest = JSON.parse(readFileSync(join(DIST, "chrome/manifest.json"), "utf8"));
  assert.deepEqual([manifest.host_permissions, manifest.content_scripts], [undefined, undefined]);
  const welcome = () => context.pages().find((page) => page.url().endsWith("/welcome.html"));
  await eventually(() => Boolean(welcome()), true);
  await welcome().getByText("Search words, to Wikipedia.").waitFor();
  await inspect(welcome(), "extension-welcome");
  assert.equal(await options.getByLabel("Quality").inputValue(), "accurate");
  await choose(`${proxy.origin}/api.php`, "accurate");
  assert.deepEqual([asked, await engines()], [[], 0]);
});

test("the button checks two tabs at once with one model, and form fields are never read", async () => {
  for (const page of [albarn, tower])
    await worker.evaluate((tab) => chrome.action.onClicked.dispatch(tab), await tabOf(page));
  await underlines(albarn, [FALSE_SENTENCE]);
  await underlines(tower, [TOWER, "Björk was born in 1980."]);
  await eventually(() => Promise.all([badge(albarn), badge(tower), engines()]), ["1", "2", 1]);
  assert.ok(asked.length > 0 && !/secret/i.test(asked.join()));
});

test("the panel lists the findings, scrolls to one, shows the facts and exports a report", async () => {
  await choose(`${proxy.origin}/api.php`, "fast");
  const panel = await panelFor(await tabOf(albarn));
  await panel.getByText(/^Done: 1 of 4/).waitFor();
  assert.deepEqual(await panel.locator("#lists > details > summary").allTextContents(), [
    "Dubious (1)",
    "Supported (1)",
    "Not settled (1)",
    "Unchecked (1)",
  ]);
  await panel.getByRole("button", { name: "Show the page's facts" }).press("Enter");
  assert.match(await panel.getByRole("table").textContent(), /nameDamon Albarn.*nationalityEnglish/);
  await inspect(panel, "extension-panel");
  const [download] = await Promise.all([
    panel.waitForEvent("download"),
    panel.getByRole("button", { name: "Export" }).click(),
  ]);
  assert.match(readFileSync(await download.path(), "utf8"), /Dubious \(1\).*Everyday Robots.*wrote &lt;b&gt;tunes/);
  const report = await open("about:blank");
  await report.setContent(readFileSync(await download.path(), "utf8").trimStart());
  await inspect(report, "extension-report");
  await report.close();
  await panel.getByRole("button", { name: FALSE_SENTENCE }).press("Enter");
  await albarn.bringToFront();
  assert.match(await albarn.getByRole("dialog").textContent(), /It says 2014, not 2011/);
  await panel.close();
});

test("a selection is checked alone, and its posts' conflicts are found", async () => {
  await tower.evaluate(() => {
    const text = document.getElementById("both").firstChild;
    getSelection().setBaseAndExtent(text, text.data.indexOf("Björk"), text, text.length);
  });
  await worker.evaluate(
    (tab) => chrome.contextMenus.onClicked.dispatch({ menuItemId: "selection" }, tab),
    await tabOf(tower),
  );
  await eventually(() => badge(tower), "1");
  await underlines(tower, ["Björk was born in 1980."]);
  await tower.evaluate(() => getSelection().selectAllChildren(document.getElementById("posts")));
  const panel = await panelFor(await tabOf(tower));
  await panel.getByRole("button", { name: "Find conflicts" }).click();
  await eventually(() => panel.locator("#extra blockquote").count(), 2);
  await inspect(panel, "extension-conflicts");
  await panel.getByLabel("Always check this site").check();
  await eventually(
    () => options.evaluate(async () => (await chrome.scripting.getRegisteredContentScripts()).length),
    1,
  );
  await panel.close();
});

test("a chosen site is checked unasked, after the service worker's end, and dismissals last", async () => {
  const session = await context.newCDPSession(options);
  await session.send("ServiceWorker.enable");
  await session.send("ServiceWorker.stopAllWorkers");
  await albarn.bringToFront();
  // Navigation in mid-check.
  await albarn.goto(`${site.origin}/tower`);
  await albarn.goto(`${site.origin}/albarn`);
  await underlines(albarn, [FALSE_SENTENCE]);
  assert.equal(await engines(), 1);
  await albarn.mouse.click(...(await firstUnderline(albarn)));
  await albarn.getByRole("button", { name: "Dismiss" }).click();
  await options.getByText(`127.0.0.1: ${FALSE_SENTENCE}`).waitFor();
  await albarn.reload();
  await eventually(() => badge(albarn), "0");
  await options.bringToFront();
  await inspect(options, "extension-options");
  await options.getByRole("button", { name: "Restore" }).press("Enter");
  await options.getByRole("button", { name: "Remove" }).press("Enter");
  await eventually(() => options.getByText("None.").count(), 2);
  await eventually(() => options.evaluate(() => chrome.scripting.getRegisteredContentScripts()), []);
});

test("an unreachable wiki, a rate limit and a restricted page each get a plain message", async (t) => {
  const limited = await listen((_, response) =>
    response
      .writeHead(429, { "Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "*", "Retry-After": "60" })
      .end(),
  );
  t.after(limited.stop);
  for (const [url, message] of [
    [`http://127.0.0.1:${await freePort()}`, /You may be offline/],
    [limited.origin, /asked for a pause/],
  ]) {
    await choose(`${url}/api.php`, "fast");
    const panel = await panelFor(await tabOf(tower));
    await panel.getByRole("button", { name: "Check this page" }).click();
    await panel.getByRole("status").getByText(message).waitFor();
    await underlines(tower, []);
    await panel.close();
  }
  const panel = await panelFor(await options.evaluate(() => chrome.tabs.create({ url: "chrome://version" })));
  await panel.getByRole("button", { name: "Check this page" }).click();
  await panel.getByText(/own pages can never be read/).waitFor();
  await inspect(panel, "extension-restricted");
});

// The add-on in Firefox, and both stores' zips.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { unzipSync } from "fflate";
import puppeteer from "puppeteer-core";
import { findBrowser, listen } from "./support/browser.js";
import { DIST, withLoopback } from "./support/extension.js";
import { eventually, FALSE_SENTENCE, firstUnderline, html, STORY, underlines } from "./support/page.js";
import { freePort, ROOT, startTestWiki } from "./support/wiki.js";

test("Firefox underlines a false sentence, and opens its card", { timeout: 300_000 }, async (t) => {
  const wiki = await startTestWiki();
  let markReady;
  const ready = new Promise((resolve) => (markReady = resolve));
  const site = await listen(({ url }, response) => {
    if (url === "/ready") markReady();
    response
      .writeHead(200, { "Content-Type": "text/html", "Content-Security-Policy": "default-src 'none'" })
      .end(html(STORY));
  });
  const folder = withLoopback("firefox", {
    content_scripts: [{ matches: ["http://127.0.0.1/*"], js: ["content.js", "always.js"] }],
  });
  const settings = JSON.stringify({ wiki: wiki.api, quality: "fast", device: "cpu" });
  appendFileSync(
    join(folder, "background.js"),
    `chrome.storage.local.set(${settings}).then(() => fetch("${site.origin}/ready"));`,
  );
  // All but loopback goes to a port where nothing listens.
  const port = await freePort();
  const proxy = {
    type: 1,
    http: "127.0.0.1",
    http_port: port,
    ssl: "127.0.0.1",
    ssl_port: port,
    failover_direct: false,
  };
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: findBrowser("FIREFOX", ["firefox-esr", "firefox"]),
    extraPrefsFirefox: Object.fromEntries(
      Object.entries(proxy).map(([name, value]) => [`network.proxy.${name}`, value]),
    ),
  });
  t.after(async () => {
    await browser.close();
    for (const server of [site, wiki]) server.stop();
    rmSync(folder, { recursive: true });
  });
  await browser.installExtension(folder);
  await ready;
  const page = await browser.newPage();
  await page.goto(site.origin);
  await underlines(page, [FALSE_SENTENCE]);
  await page.mouse.click(...(await firstUnderline(page)));
  const cardStyle = () =>
    getComputedStyle(document.querySelector("dubito-overlay").shadowRoot.querySelector("[role=dialog]")).fontSize;
  await eventually(() => page.evaluate(cardStyle), "14px", 10);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, "firefox.png") });
});

test("web-ext finds no error in the add-on", () => {
  const args = ["lint", "--source-dir", join(DIST, "firefox"), "--output", "json", "--no-config-discovery"];
  const env = { ...process.env, NO_UPDATE_NOTIFIER: "1" };
  const { status, stdout, stderr } = spawnSync(join(ROOT, "node_modules/.bin/web-ext"), args, {
    env,
    encoding: "utf8",
  });
  assert.equal(status, 0, stdout + stderr);
  assert.deepEqual(JSON.parse(stdout).errors, []);
});

test("each zip has its manifest at the top, with the icons and both packs", () => {
  for (const browser of ["chrome", "firefox"]) {
    const filter = ({ name }) => /manifest\.json$|^icons/.test(name);
    const files = unzipSync(readFileSync(join(DIST, `dubito-${browser}.zip`)), { filter });
    const { icons } = JSON.parse(Buffer.from(files["manifest.json"]));
    const needed = [
      ...Object.values(icons),
      "dubito/models/fast/manifest.json",
      "dubito/models/accurate/manifest.json",
    ];
    assert.deepEqual(
      needed.filter((name) => !files[name]),
      [],
    );
  }
});

// Drives the benchmark's page in headless Chromium.
import { existsSync, readFileSync } from "node:fs";
import { chromium } from "playwright-core";
import { findBrowser } from "../../tests/support/browser.js";

/** Each renderer's peak of resident bytes, by its pid. Only Linux tells. */
async function rendererPeaks(session) {
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const peaks = new Map();
  for (const { id, type } of processInfo) {
    const file = `/proc/${id}/status`;
    const [, kilobytes] = (existsSync(file) && readFileSync(file, "utf8").match(/^VmHWM:\s*(\d+)/m)) || [];
    if (type === "renderer" && kilobytes) peaks.set(id, 1024 * kilobytes);
  }
  return peaks;
}

/** Opens `url`. The profile is a real one, since an incognito one keeps no compiled wasm, and its caches in memory. */
export async function openPage(url) {
  const context = await chromium.launchPersistentContext("", {
    executablePath: findBrowser("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
    args: ["--enable-unsafe-webgpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"],
  });
  const session = await context.browser().newBrowserCDPSession();
  const [tab] = context.pages();

  await tab.exposeFunction("visitInTab", async (path) => {
    const before = await rendererPeaks(session);
    const visitor = await context.newPage();
    await visitor.goto(new URL(path, url).href);
    const result = await visitor.evaluate(() => globalThis.visit);
    // The tab has a process of its own, which is the one that grew most.
    const growth = ([id, peak]) => peak - (before.get(id) ?? 0);
    const [[, peakBytes] = []] = [...(await rendererPeaks(session))].sort((a, b) => growth(b) - growth(a));
    await visitor.close();
    return { ...result, peakBytes };
  });
  await tab.goto(url);
  return tab;
}

/** `onNews` gets each `{ status }` and `{ table }` as the page shows it. */
export async function runPage(tab, onNews) {
  await tab.exposeFunction("tellDriver", onNews);
  // This ends the workers that gave the verdicts.
  await tab.reload();
  await tab.getByRole("button", { name: "Run" }).click();
  return tab.evaluate(() => globalThis.results);
}

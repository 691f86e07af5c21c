// Headless Chromium, and a static server for it.
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import sirv from "sirv";

/** The path in the environment's `variable`, or the first of `names` on the PATH. */
export function findBrowser(variable, names) {
  const folders = process.env.PATH.split(delimiter);
  const found = process.env[variable] ?? names.flatMap((name) => folders.map((at) => join(at, name))).find(existsSync);
  if (!found) throw new Error(`${names[0]} is not on the PATH. Install it, or set ${variable}.`);
  return found;
}

/** It has WebGPU, in software if there is no GPU, and can reach nothing but loopback. */
const optionsWith = (...args) => ({
  executablePath: findBrowser("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
  args: [
    "--enable-unsafe-webgpu",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    ...args,
  ],
});

export const launch = () => chromium.launch(optionsWith());

export const launchWithExtension = (folder) =>
  chromium.launchPersistentContext(
    "",
    optionsWith(`--disable-extensions-except=${folder}`, `--load-extension=${folder}`),
  );

/** Serves `handle`, a Node request listener, on loopback. */
export async function listen(handle) {
  const server = createServer(handle);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/**
 * Serves a folder as plain files, plus an empty page at /blank. `requests` collects the paths asked for, and
 * `intercept(request, response)` may answer in a file's place by returning true.
 */
export async function serve(folder) {
  const files = sirv(folder, { dev: true });
  const site = { requests: [], intercept: undefined };
  const server = await listen((request, response) => {
    site.requests.push(request.url);
    if (site.intercept?.(request, response)) return;
    if (request.url !== "/blank") return files(request, response);
    response.setHeader("Content-Type", "text/html").end("<!doctype html><title>Blank</title>");
  });
  return Object.assign(site, server);
}

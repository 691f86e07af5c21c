// Starts a real MediaWiki on loopback.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../../");
export const CACHE = process.env.DUBITO_CACHE ?? join(homedir(), ".cache", "dubito");
export const SAMPLE_PAGES = JSON.parse(readFileSync(join(ROOT, "pkg/sample-pages.json"), "utf8"));

/** A port on loopback that nothing listens on. */
export async function freePort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** `pages` is JSON Lines, as tests/wiki/wiki-load.php describes. The wiki is built anew only when they change. */
export async function startWiki(name, pages) {
  const [script, folder, file] = [join(ROOT, "tests/wiki/wiki-up.sh"), join(CACHE, name), join(CACHE, `${name}.jsonl`)];
  mkdirSync(CACHE, { recursive: true });
  writeFileSync(file, pages);
  const api = execFileSync(script, [file, String(await freePort()), folder], { encoding: "utf8" }).trim();
  return { api, stop: () => execFileSync(script, ["--stop", folder]) };
}

/** The sample pages, and pages that show each of the API's quirks. */
export function startTestWiki() {
  const quirks = readFileSync(join(ROOT, "tests/wiki/pages.jsonl"), "utf8");
  return startWiki("test-wiki", `${SAMPLE_PAGES.map((page) => JSON.stringify(page)).join("\n")}\n${quirks}`);
}

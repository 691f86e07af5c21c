// The built extension, as the tests load it.
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "./wiki.js";

export const DIST = join(ROOT, "extension/dist");

/** A copy that has access to loopback already, since a test cannot answer the browser's prompt or press its toolbar. */
export function withLoopback(browser, more = {}) {
  const folder = mkdtempSync(join(tmpdir(), "dubito-"));
  cpSync(join(DIST, browser), folder, { recursive: true });
  const manifest = JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8"));
  const host_permissions = ["http://127.0.0.1/*", "https://127.0.0.1/*"];
  writeFileSync(join(folder, "manifest.json"), JSON.stringify({ ...manifest, host_permissions, ...more }));
  return folder;
}

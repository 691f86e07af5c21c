// What the tests of the embed, the extension and the site share.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

export const FALSE_SENTENCE = "His debut solo album was released in 2011.";
export const STORY = `<p>Damon Albarn is an <a href="#singer">English singer</a>. His debut <em>solo album</em> was released in 2011.</p>`;

export const html = (body, head = "") =>
  `<!doctype html><html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>A page</title>${head}</head><body>${body}</body></html>`;

/** Runs in a page: the text under each underline. */
export function underlinedText() {
  const ranges = [...(CSS.highlights.get("dubito-dubious") ?? [])];
  return ranges
    .map(String)
    .join("")
    .replace(/\s+/g, " ")
    .split(/(?<=\.) ?/)
    .filter(Boolean);
}

/** Polls `read` until it gives `expected`. */
export async function eventually(read, expected, seconds = 45) {
  for (const end = Date.now() + 1000 * seconds; ; await new Promise((resolve) => setTimeout(resolve, 100))) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export const underlines = (page, expected) => eventually(() => page.evaluate(underlinedText), expected);

/** The middle of the first underline. */
export const firstUnderline = (page) =>
  page.evaluate(() => {
    const [range] = CSS.highlights.get("dubito-dubious");
    range.startContainer.parentElement.scrollIntoView({ block: "nearest" });
    const [{ x, y, width, height }] = range.getClientRects();
    return [x + width / 2, y + height / 2];
  });

/** With SCREENSHOTS set to a folder, it also saves a picture there. */
export async function inspect(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  await page.evaluate(AXE);
  const { violations } = await page.evaluate(() => globalThis.axe.run());
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.map(({ id, nodes }) => [id, nodes[0].html]),
    [],
  );
}

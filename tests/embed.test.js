// The one-line embed, and through it the highlighter, on pages of another origin than its own.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { buildSync } from "esbuild";
import { launch, serve } from "./support/browser.js";
import { eventually, FALSE_SENTENCE, firstUnderline, html, inspect, STORY, underlines } from "./support/page.js";
import { freePort, ROOT, startTestWiki } from "./support/wiki.js";

const wiki = await startTestWiki();
const [cdn, site, browser] = [await serve(`${ROOT}/pkg/dist`), await serve(ROOT), await launch()];
cdn.intercept = (_, response) => void response.setHeader("Access-Control-Allow-Origin", "*");
after(async () => {
  await browser.close();
  for (const server of [cdn, site, wiki]) server.stop();
});

const TOWER = "The Eiffel Tower is in Rome.";
const script = (more = "") =>
  `<script type="module" src="${cdn.origin}/embed.js" ${more} data-check="article" data-wiki="${wiki.api}" data-device="cpu"></script>`;

async function open(t, body, { head, headers, context, before } = {}) {
  const page = await browser.newPage({ viewport: { width: 800, height: 500 }, ...context });
  t.after(() => page.close());
  site.intercept = ({ url }, response) =>
    url === "/page" && response.writeHead(200, { "Content-Type": "text/html", ...headers }).end(html(body, head));
  await page.addInitScript(() => {
    globalThis.dones = [];
    document.addEventListener("dubito:done", ({ detail }) =>
      globalThis.dones.push({ ...detail, error: detail.error?.code }),
    );
  });
  await before?.(page);
  await page.goto(`${site.origin}/page`);
  return page;
}

const firstDone = async (page) =>
  (await page.waitForFunction(() => globalThis.dones[0], undefined, { timeout: 45_000 })).jsonValue();
const card = (page) => page.getByRole("dialog");

test("only the main text is read, across inline tags and shadow roots, and its nodes stay as they are", async (t) => {
  const body = `<p>${TOWER}</p><article><h1>Notes</h1><nav>${TOWER}</nav>${STORY}<pre>${TOWER}</pre><p hidden>${TOWER}</p>
    <p style="visibility: hidden">${TOWER}</p><form><p>${TOWER}</p><textarea aria-label="Reply">${TOWER}</textarea></form>
    <div contenteditable>${TOWER}</div><blockquote><p>${TOWER}</p></blockquote>
    <div><template shadowrootmode="open"><p>Marie Curie was born in <slot></slot>.</p></template>Vienna</div></article>`;
  const page = await open(t, body + script());
  const before = await page.evaluate(() => document.body.innerHTML);
  const { findings } = await firstDone(page);
  assert.deepEqual(
    findings.map(({ sentence }) => sentence),
    ["Damon Albarn is an English singer.", FALSE_SENTENCE, "Marie Curie was born in Vienna."],
  );
  await underlines(page, [FALSE_SENTENCE, "Marie Curie was born in Vienna."]);
  assert.equal(await page.evaluate(() => document.body.innerHTML), before);

  await page.mouse.move(...(await firstUnderline(page)));
  assert.match(await card(page).textContent(), /disagrees.*Everyday Robots.*It says 2014, not 2011/);
  assert.match(
    await card(page).getByRole("link").getAttribute("href"),
    /\/wiki\/Damon_Albarn#:~:text=His%20debut%20solo,released%20in%202014$/,
  );
  await inspect(page, "embed-card");
  await page.mouse.move(790, 490);
  await card(page).waitFor({ state: "detached" });

  await page.getByLabel("Reply").focus();
  for (let tabs = 0; tabs < 2; tabs++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  for (let tabs = 0; tabs < 3; tabs++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  assert.match(await card(page).textContent(), /Warsaw/);
  await page.keyboard.press("Escape");
  assert.equal(await page.locator("button:focus").textContent(), "Review 2 dubious claims");

  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Dismiss" }).click();
  await underlines(page, ["Marie Curie was born in Vienna."]);
  await page.reload();
  await firstDone(page);
  await underlines(page, ["Marie Curie was born in Vienna."]);
});

test("it follows a React page's renders, additions and navigation, and drops what is stale", async (t) => {
  const contents = `import { createElement } from "react";
    import { flushSync } from "react-dom";
    import { createRoot } from "react-dom/client";
    const root = createRoot(document.getElementById("root"));
    globalThis.show = (key, ...texts) => flushSync(() =>
      root.render(createElement("article", { key }, texts.map((text, key) => createElement("p", { key }, text)))));
    show("a", "${TOWER}");`;
  const [bundle] = buildSync({
    stdin: { contents, resolveDir: ROOT },
    bundle: true,
    minify: true,
    write: false,
  }).outputFiles;
  const app = `<div id="root"></div><script src="data:text/javascript;base64,${bundle.contents.toBase64()}"></script>`;
  const page = await open(t, app + script());
  page.on("pageerror", assert.fail);
  const show = (...rest) => page.evaluate((rest) => globalThis.show(...rest), rest);
  await underlines(page, [TOWER]);
  await show("b", TOWER);
  await eventually(
    () => page.evaluate(() => [...CSS.highlights.get("dubito-dubious")].map((range) => range.startContainer.nodeName)),
    ["#text"],
  );
  await show("b", TOWER.replace("Rome", "Paris"));
  await underlines(page, []);
  await show("b", TOWER.replace("Rome", "Paris"), "Damon Albarn is a singer.", FALSE_SENTENCE);
  await underlines(page, [FALSE_SENTENCE]);

  // The wiki answers for this page only after the reader has left it.
  const asked = new Promise((resolve) => page.route(/titles=.*Bj%C3%B6rk/, resolve));
  await show("c", "Björk was born in 1980.");
  const request = await asked;
  await page.evaluate(() => history.pushState(null, "", "/next"));
  await show("d", "Canberra is the capital of Australia.");
  await request.continue();
  await eventually(
    () => page.evaluate(() => globalThis.dones.at(-1).findings.map(({ verdict }) => verdict)),
    ["supported"],
  );
  await underlines(page, []);
});

test("hostile styles and a strict CSP do not reach the card, and a wiki's markup stays text, on a dark phone", async (t) => {
  const css = `:root { background: #111 } :not(html, body, article, p) { display: none !important; } * { color: yellow !important; font-size: 22px !important; }
    html > * { transform: scale(1); overflow: hidden }`;
  const origins = `${cdn.origin} ${new URL(wiki.api).origin}`;
  const policy = `default-src 'none'; style-src 'nonce-a'; script-src ${cdn.origin} 'wasm-unsafe-eval'; worker-src blob: ${cdn.origin}; connect-src ${origins}`;
  const page = await open(t, `<article><p>Zorblat is a village in Peru.</p></article>${script()}`, {
    head: `<style nonce="a">${css}</style>`,
    headers: { "Content-Security-Policy": policy },
    context: { viewport: { width: 360, height: 600 }, colorScheme: "dark", hasTouch: true },
  });
  await underlines(page, ["Zorblat is a village in Peru."]);
  await page.touchscreen.tap(...(await firstUnderline(page)));
  assert.match(await card(page).textContent(), /<img src=x onerror=alert\(1\)> & <b>/);
  assert.equal(await card(page).locator("img, b").count(), 0);
  const look = (node) => [
    getComputedStyle(node).fontSize,
    getComputedStyle(node).color,
    node.getBoundingClientRect().right <= innerWidth,
  ];
  assert.deepEqual(await card(page).evaluate(look), ["14px", "rgb(233, 234, 238)", true]);
  await inspect(page, "embed-hostile");
});

test("where the browser saves data, nothing is downloaded before the reader's click", async (t) => {
  const before = (page) =>
    page.addInitScript(() => Object.defineProperty(navigator, "connection", { value: { saveData: true } }));
  cdn.requests.length = 0;
  const page = await open(t, `<article>${STORY}</article>${script()}`, { before });
  await page.getByRole("button", { name: /Check the facts/ }).waitFor();
  await inspect(page, "embed-waiting");
  assert.deepEqual(
    cdn.requests.filter((path) => /models|wasm/.test(path)),
    [],
  );
  await page.getByRole("button").click();
  await underlines(page, [FALSE_SENTENCE]);
});

test("as a function it checks what is on screen first, shows a title as text, and leaves nothing when stopped", async (t) => {
  const lakes = Array.from(
    { length: 60 },
    (_, n) => `<p>Lake Orla was ${n + 50} metres deep, which the survey of its bed found that spring.</p>`,
  );
  const page = await open(t, `<main>${lakes.join("")}<p id="last">Keld is a town in Peru.</p></main>`);
  const pages = [{ title: "Keld (<img src=x>)", text: "Keld is a town in Denmark.", url: "javascript:alert(1)" }];
  await page.evaluate(
    async ([url, pages]) => {
      document.getElementById("last").scrollIntoView();
      globalThis.embedded = (await import(url)).embed({ pages, device: "cpu" });
    },
    [`${cdn.origin}/embed.js`, pages],
  );
  await underlines(page, ["Keld is a town in Peru."]);
  await page.mouse.click(...(await firstUnderline(page)));
  assert.deepEqual(
    [await card(page).locator("figcaption").textContent(), await card(page).locator("a, img").count()],
    [pages[0].title, 0],
  );
  await page.evaluate(() => globalThis.embedded.stop());
  await underlines(page, []);
  assert.equal(await page.locator("dubito-overlay").count(), 0);
});

test("a failure ends in the event too, with its error and no underline", async (t) => {
  for (const [attributes, error] of [
    [`data-wiki="http://127.0.0.1:${await freePort()}/api.php"`, "wiki-unreachable"],
    ['data-quality="best"', "invalid-option"],
    ['data-check="p["', "invalid-option"],
  ]) {
    const page = await open(t, `<article>${STORY}</article>${script(attributes)}`);
    assert.equal((await firstDone(page)).error, error);
    await underlines(page, []);
  }
});

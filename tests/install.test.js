// The tarballs, installed outside the checkout and used as an app would use them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { promisify } from "node:util";
import * as vite from "vite";
import webpack from "webpack";
import { launch, serve } from "./support/browser.js";
import { FALSE_CLAIM } from "./support/contract.js";
import { FALSE_SENTENCE, html, STORY, underlines } from "./support/page.js";
import { PAGES, Project, VERIFY } from "./support/project.js";
import { freePort, ROOT } from "./support/wiki.js";

const project = new Project();
const at = (path) => join(project.folder, path);
const tool = (name, ...args) => project.run(join(ROOT, "node_modules/.bin", name), ...args);
const browser = await launch();
const site = await serve(project.folder);
after(async () => {
  await browser.close();
  site.stop();
  project.remove();
});

const tarballs = (await project.run(process.execPath, join(ROOT, "scripts/tarballs.js"), "tarballs")).split("\n");
await project.install("--offline", "--ignore-scripts", tarballs[0]);

const APP = `${VERIFY}
import { embed } from "dubito/embed";
import { evidenceCard } from "dubito/page";
Object.assign(globalThis, { verify, embed, evidenceCard });`;
const SERVER = `${APP}\nconsole.log(typeof embed, typeof evidenceCard);`;
const pageWith = (script) => html(`<main>${STORY}</main>`, script);
project.write({
  "fast/main.js": APP,
  "accurate/main.js": `import "dubito-accurate";${APP}`,
  "fast/index.html": pageWith('<script type="module" src="./main.js"></script>'),
  "accurate/index.html": pageWith('<script type="module" src="./main.js"></script>'),
  "server.js": SERVER,
});

/** All that docs/install.md says a page needs. */
const POLICY = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; connect-src 'self'";
site.intercept = (_, response) => void response.setHeader("Content-Security-Policy", POLICY);

/** Runs `work` on the page at `url`, which must ask nothing of another origin, and report no error. */
async function visit(url, work) {
  const context = await browser.newContext();
  const [strays, errors] = [[], []];
  context.on(
    "request",
    (request) => new URL(request.url()).origin === new URL(url).origin || strays.push(request.url()),
  );
  context.on("console", (message) => {
    if (message.type() === "error" && !message.location().url.endsWith("/favicon.ico")) errors.push(message.text());
  });
  context.on("weberror", (event) => errors.push(String(event.error())));
  try {
    const page = await context.newPage();
    await page.goto(url);
    await work(page);
    assert.deepEqual({ strays, errors }, { strays: [], errors: [] });
  } finally {
    await context.close();
  }
}

const verifyIn = (page, options) => page.evaluate((options) => globalThis.verify(options), options);
const NOT_INSTALLED = /^pack-unavailable: .*Install dubito-accurate.*import "dubito-accurate"/;

/** Gives the warnings. */
async function viteBuild(root, config) {
  const warnings = [];
  const warn = (message) => warnings.push(message);
  const customLogger = { ...vite.createLogger("error"), warn, warnOnce: warn };
  await vite.build({ root: at(root), configFile: false, logLevel: "warn", customLogger, ...config });
  return warnings.filter((message) => !message.includes("PLUGIN_TIMINGS"));
}

async function viteDev(root, config, work) {
  const server = await vite.createServer({
    root: at(root),
    configFile: false,
    logLevel: "error",
    server: { host: "127.0.0.1", port: await freePort() },
    ...config,
  });
  try {
    await server.listen();
    await work(server);
  } finally {
    await server.close();
  }
}

async function webpackBuild(entry, out, output = {}) {
  const config = { mode: "production", context: project.folder, entry, output: { path: at(out), ...output } };
  const { errors, warnings } = (await promisify(webpack)(config)).compilation;
  // Its hint about files of over 244 KiB holds for any model.
  assert.deepEqual(
    [...errors, ...warnings.filter(({ name }) => name !== "AssetsOverSizeLimitWarning")].map(String),
    [],
  );
  project.write({ [`${out}/index.html`]: pageWith('<script src="main.js"></script>') });
}

function assertHoldsNoBuildPath(out) {
  for (const name of readdirSync(at(out), { recursive: true }).filter((name) => name.endsWith(".js"))) {
    assert.ok(!readFileSync(at(join(out, name)), "utf8").includes(project.folder), name);
  }
}

describe("with dubito alone", () => {
  test("the import and the command work in Node", () => project.assertWorks());

  test("the accurate pack's absence says what to install", async () => {
    assert.match(await project.verify({ quality: "accurate" }), NOT_INSTALLED);
    const { status, stderr } = await project.dubito("verify", "--sample", "--quality", "accurate", FALSE_CLAIM);
    assert.equal(status, 2);
    assert.match(stderr, /Install dubito-accurate/);
  });

  test("the HTTP handler finds its wasm and its pack", async () => {
    const body = JSON.stringify({ claim: FALSE_CLAIM, evidence: PAGES });
    project.write({
      "handler.js": `import { createHandler } from "dubito/edge";
        const handle = createHandler({ open: true, wiki: "${site.origin}/api.php" });
        const init = { method: "POST", headers: { "Content-Type": "application/json" }, body: ${JSON.stringify(body)} };
        console.log(await (await handle(new Request("http://127.0.0.1/v1/verify", init))).text());`,
    });
    assert.match(await project.run(process.execPath, "handler.js"), /"verdict":"refuted"/);
  });

  test("a plain script tag underlines a page", async () => {
    const tag = '<script type="module" src="node_modules/dubito/pkg/dist/embed.js" data-pages="pages.json"></script>';
    project.write({ "plain.html": pageWith(tag), "pages.json": JSON.stringify(PAGES) });
    await visit(`${site.origin}/plain.html`, (page) => underlines(page, [FALSE_SENTENCE]));
  });

  test("a Vite build works under a base, embeds only when told to, and keeps one pack in the cache", async () => {
    assert.deepEqual(await viteBuild("fast", { base: "/fast/dist/" }), []);
    assertHoldsNoBuildPath("fast/dist");
    await visit(`${site.origin}/fast/dist/`, async (page) => {
      const old = "https://dubito.invalid/fast/old.safetensors";
      await page.evaluate(async (old) => (await caches.open("dubito-packs")).put(old, new Response("old")), old);
      assert.equal(await verifyIn(page), "refuted");
      assert.equal(await page.evaluate((old) => caches.match(old), old), undefined);
      assert.match(await verifyIn(page, { quality: "accurate" }), NOT_INSTALLED);
      assert.equal(page.workers().length, 0);

      site.requests.length = 0;
      await page.evaluate((pages) => globalThis.embed({ pages }).done, PAGES);
      await underlines(page, [FALSE_SENTENCE]);
      assert.deepEqual(
        site.requests.filter((path) => path.endsWith(".safetensors")),
        [],
      );
    });
  });

  test("Vite's dev server works, in the page and on the server", () =>
    viteDev("fast", { base: "/app/" }, async (server) => {
      await visit(server.resolvedUrls.local[0], async (page) => assert.equal(await verifyIn(page), "refuted"));
      await server.ssrLoadModule("/main.js");
      assert.equal(await globalThis.verify(), "refuted");
    }));

  test("a webpack build works", async () => {
    await webpackBuild("./fast/main.js", "packed");
    assertHoldsNoBuildPath("packed");
    await visit(`${site.origin}/packed/`, async (page) => assert.equal(await verifyIn(page), "refuted"));
  });

  test("every entry can be imported on a server, as it is or bundled", async () => {
    assert.deepEqual(await viteBuild(".", { build: { ssr: "server.js", outDir: "ssr" } }), []);
    const bundled = { build: { ssr: "server.js", outDir: "ssr-bundled" }, ssr: { noExternal: true } };
    assert.deepEqual(await viteBuild(".", bundled), []);
    for (const script of ["server.js", "ssr/server.js", "ssr-bundled/server.js"]) {
      assert.equal(await project.run(process.execPath, script), "function function");
    }
  });

  test("the types hold in a strict project without Node's", async () => {
    const source = `import { createChecker, DubitoError, type Verdict } from "dubito";
      export { createHandler } from "dubito/edge";
      export { embed } from "dubito/embed";
      export { Highlighter } from "dubito/page";
      export const verdict: Verdict = (await (await createChecker()).verify("A claim")).verdict;
      // @ts-expect-error
      new DubitoError("no-such-code", "");`;
    project.write({ "typed.ts": source });
    assert.equal(await tool("tsc", "--noEmit", "--strict", "--module", "nodenext", "typed.ts"), "");
  });
});

describe("with dubito-accurate too", () => {
  before(() => project.install("--offline", "--ignore-scripts", tarballs[1]));
  const isAccurate = async (page) => assert.equal(await verifyIn(page, { quality: "accurate" }), "refuted twice");

  test("Node and the command find it by themselves", async () => {
    assert.equal(await project.verify({ quality: "accurate" }), "refuted twice");
    const { stdout, stderr } = await project.dubito("verify", "--sample", "--quality", "accurate", FALSE_CLAIM);
    assert.match(stdout, /^refuted/, stderr);
  });

  test("one import brings it into a Vite build with a relative base", async () => {
    assert.deepEqual(await viteBuild("accurate", { base: "./" }), []);
    await visit(`${site.origin}/accurate/dist/`, isAccurate);
  });

  test("one import brings it into Vite's dev server", () =>
    viteDev("accurate", {}, (server) => visit(server.resolvedUrls.local[0], isAccurate)));

  test("one import brings it into a webpack build with a public path", async () => {
    await webpackBuild("./accurate/main.js", "static/app", { publicPath: "/static/app/" });
    await visit(`${site.origin}/static/app/`, isAccurate);
  });

  test("publint and arethetypeswrong pass both packages", async () => {
    for (const tarball of tarballs) {
      await tool("publint", "--strict", tarball);
      // Both are ES modules only, which is all that this rule objects to.
      await tool("attw", "--no-definitely-typed", "--ignore-rules=cjs-resolves-to-esm", "--", tarball);
    }
  });
});

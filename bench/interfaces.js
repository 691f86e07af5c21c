// The interfaces that users call. Each opens on a wiki, and gives `run(call)` and `close()`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { createChecker } from "dubito";
import { buildSync } from "esbuild";
import { launchWithExtension } from "../tests/support/browser.js";
import { withClient } from "../tests/support/edge-client.js";
import { withLoopback } from "../tests/support/extension.js";
import { ROOT } from "../tests/support/wiki.js";
import { startEdge } from "../tests/support/workerd.js";
import { call } from "./calls.js";
import { DIST } from "./setup.js";

async function page(options, { newPage }) {
  const tab = await newPage();
  await tab.evaluate(async (options) => {
    const [{ createChecker }, { call }] = await Promise.all([import("/index.js"), import("/calls.js")]);
    const checker = await createChecker(options);
    globalThis.run = (one) => call(checker, one);
  }, options);
  return { run: (one) => tab.evaluate((one) => globalThis.run(one), one), close: () => tab.close() };
}

async function node(options) {
  const checker = await createChecker(options);
  return { run: (one) => call(checker, one), close: () => checker.dispose() };
}

/** A call's arguments, and its standard input. */
const COMMANDS = {
  verify: (claim, options) => [["--file", "-"], JSON.stringify({ claim, ...options })],
  check: (text) => [[], text],
  extract: (text) => [[], text],
  compare: (text, hypothesis) => [["--", text, hypothesis], ""],
  conflicts: (posts) => [[], posts.map((post) => post.replace(/\s+/g, " ")).join("\n")],
};

/** Every call starts a process and loads the models, so a few tell enough. */
function cli({ wiki, quality }) {
  async function run([verb, ...given]) {
    const [args, input] = COMMANDS[verb](...given);
    const command = [join(DIST, "cli/main.js"), verb, "--wiki", wiki, "--quality", quality, ...args];
    const child = spawn(process.execPath, command, { stdio: ["pipe", "ignore", "ignore"] });
    child.stdin.end(input);
    if ((await once(child, "exit"))[0] > 1) throw new Error(`dubito ${verb} failed.`);
  }
  return { run, mostCalls: 4, close() {} };
}

/** From one of its pages, through the client that its tabs and its panel use. */
async function extension({ wiki, quality, device }) {
  const folder = withLoopback("chrome");
  const context = await launchWithExtension(folder);
  const worker = context.serviceWorkers()[0] ?? (await context.waitForEvent("serviceworker"));
  const tab = await context.newPage();
  await tab.goto(new URL("options.html", worker.url()).href);
  const contents = `import * as client from "./client.ts"; import { changeSettings } from "./settings.ts";
    Object.assign(globalThis, client, { changeSettings });`;
  const stdin = { contents, resolveDir: join(ROOT, "extension/src") };
  const define = { HAS_ACCURATE_PACK: String(quality === "accurate") };
  await tab.evaluate(buildSync({ stdin, define, bundle: true, write: false }).outputFiles[0].text);
  await tab.evaluate((settings) => globalThis.changeSettings(() => settings), { wiki, quality, device });
  const run = async ([verb, input]) =>
    verb === "check" ? Array.fromAsync(globalThis.check(input, {})) : (await globalThis.engine()).call(verb, input);
  return {
    lacks: ["verify", "compare"],
    run: (one) => tab.evaluate(run, one),
    close: () => context.close().then(() => rmSync(folder, { recursive: true })),
  };
}

async function edge({ wiki }) {
  const worker = withClient(await startEdge({ DUBITO_WIKI: wiki, DUBITO_DEADLINE: "240" }));
  return { run: (one) => call(worker, one), close: worker.stop };
}

export const INTERFACES = {
  "one-thread": (options, bench) => page({ ...options, workers: 1 }, bench),
  page,
  node,
  cli,
  extension,
  edge,
};

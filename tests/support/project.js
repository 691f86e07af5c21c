// A user's project, outside the checkout.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { FALSE_CLAIM } from "./contract.js";

/** Under `npm test`, npm's own variables would point a child npm at the checkout. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_config_local_prefix|NODE_TEST_CONTEXT)$/.test(name)),
);

export class Project {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "dubito-app-")));

  constructor() {
    this.write({ "package.json": '{ "name": "app", "private": true, "type": "module" }' });
  }

  write(files) {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(this.folder, name)), { recursive: true });
      writeFileSync(join(this.folder, name), text);
    }
  }

  attempt(command, ...args) {
    return new Promise((resolve) => {
      execFile(command, args, { cwd: this.folder, env, maxBuffer: 1 << 26 }, (error, stdout, stderr) =>
        resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
      );
    });
  }

  /** The standard output of a command that must succeed. */
  async run(command, ...args) {
    const { status, stdout, stderr } = await this.attempt(command, ...args);
    assert.equal(status, 0, stdout + stderr);
    return stdout.trim();
  }

  install = (...args) => this.run("npm", "install", "--no-audit", "--no-fund", ...args);

  dubito = (...args) => this.attempt(join(this.folder, "node_modules/.bin/dubito"), ...args);

  /** Node's outcome for the false claim: see `VERIFY`. */
  verify(options = {}) {
    const code = `${VERIFY}; console.log(await verify(${JSON.stringify(options)}));`;
    return this.run(process.execPath, "--input-type=module", "--eval", code);
  }

  async assertWorks() {
    assert.equal(await this.verify(), "refuted");
    const { stdout, stderr } = await this.dubito("verify", "--sample", FALSE_CLAIM);
    assert.match(stdout, /^refuted .*dubious/, stderr);
  }

  remove = () => rmSync(this.folder, { recursive: true });
}

export const PAGES = [{ title: "Damon Albarn", text: "His debut solo album, Everyday Robots, was released in 2014." }];

/** An app's source. `verify` gives the verdict, with "twice" if the accurate pack's second reader ran, or the error. */
export const VERIFY = `
import { createChecker } from "dubito";
async function verify(options) {
  try {
    const checker = await createChecker({ pages: ${JSON.stringify(PAGES)}, device: "cpu", ...options });
    const { verdict, stages } = await checker.verify(${JSON.stringify(FALSE_CLAIM)}, { explain: true });
    checker.dispose();
    return stages.readings.second ? verdict + " twice" : verdict;
  } catch (error) {
    return error.code + ": " + error.message;
  }
}`;

#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { DubitoError, reason } from "../errors.js";
import { type Checker, type CheckerOptions, createChecker } from "../index.js";
import { type Claim, readClaims, readPages } from "./files.js";
import { ProgressBar } from "./progress.js";
import { describe, type Outcome, printable } from "./report.js";

const USAGE = `Usage: dubito verify [options] CLAIM
       dubito verify [options] --file FILE

Checks claims against Wikipedia, on this machine.

  -f, --file FILE    claims, one a line: plain text, or JSON with "claim" and optionally
                     "topic" and "evidence". - reads standard input
      --topic TEXT   what the claims are about
      --json         print one JSON object a line
      --wiki URL     the api.php of another MediaWiki
      --pages FILE   your own pages in place of a wiki: JSON or JSON Lines of { title, text, url? }
      --sample       the sample pages in place of a wiki; needs no network
      --contact TEXT your e-mail address or URL. Without it Wikipedia allows 10 requests a minute
      --models DIR   a folder or URL of model packs
      --quality NAME the pack to use (default: fast)
      --device NAME  auto, cpu or webgpu (default: auto)
  -h, --help
  -v, --version

Exits with 0 when every claim got a verdict, whichever it was, and with 2 otherwise.`;

const FAILURE = 2;
/** Claims under way at once, so that the wiki and the models work at the same time. */
const LOOKAHEAD = 3;

const text = { type: "string" } as const;
const flag = { type: "boolean" } as const;
const OPTIONS = {
  file: { ...text, short: "f" },
  topic: text,
  json: flag,
  wiki: text,
  pages: text,
  sample: flag,
  contact: text,
  models: text,
  quality: text,
  device: text,
  help: { ...flag, short: "h" },
  version: { ...flag, short: "v" },
} as const;

/** In order. A claim that fails is reported, and the rest go on. */
async function* verifyAll(checker: Checker, claims: Claim[], topic: string | undefined): AsyncGenerator<Outcome> {
  const verify = ({ claim, line, ...options }: Claim): Promise<Outcome> =>
    checker.verify(claim, { ...options, topic: options.topic ?? topic }).then(
      (result) => ({ line, ...result }),
      ({ code, message }: DubitoError) => ({ line, claim, verdict: "unchecked", error: { code, message } }),
    );
  const running: Promise<Outcome>[] = [];
  for (const claim of claims) {
    if (running.push(verify(claim)) === LOOKAHEAD) yield* running.splice(0, 1);
  }
  yield* running;
}

async function main(): Promise<number> {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  const [verb, ...words] = positionals;
  if (values.help || values.version) {
    const version = (): string =>
      JSON.parse(readFileSync(new URL("../../../package.json", import.meta.url), "utf8")).version;
    console.log(values.help ? USAGE : version());
    return 0;
  }
  if (verb !== "verify")
    throw new Error(
      verb === undefined ? `a command is needed.\n\n${USAGE}` : `there is no command "${verb}". See dubito --help.`,
    );
  if (words.length > 0 === (values.file !== undefined))
    throw new Error("give either a claim or --file. See dubito --help.");
  if ([values.wiki, values.pages, values.sample].filter((given) => given !== undefined).length > 1) {
    throw new Error("give only one of --wiki, --pages and --sample.");
  }

  const claims = values.file === undefined ? [{ claim: words.join(" ") }] : await readClaims(values.file);
  const pagesFile = values.sample ? fileURLToPath(new URL("../sample-pages.json", import.meta.url)) : values.pages;
  const pages = pagesFile === undefined ? undefined : await readPages(pagesFile);
  const { wiki, contact, models, quality, device } = values;
  if (claims.length > LOOKAHEAD && !wiki && !pages && !contact) {
    console.error("dubito: without --contact, Wikipedia allows 10 requests a minute, which is about 4 claims.");
  }

  const bar = new ProgressBar(process.stderr);
  try {
    const checker = await createChecker({
      ...({ wiki, pages, contact, models, quality, device } as CheckerOptions),
      onProgress: ({ loaded, total }) => bar.show("Loading models", loaded, total, `${(loaded / 1e6).toFixed(0)} MB`),
    });
    let [done, failed] = [0, false];
    const showProgress = (): void => bar.show("Checking", done, claims.length, `${done}/${claims.length}`);
    showProgress();
    for await (const outcome of verifyAll(checker, claims, values.topic)) {
      bar.clear();
      if (outcome.verdict === "unchecked") failed = true;
      if (values.json) console.log(JSON.stringify(outcome));
      else if (outcome.verdict === "unchecked" && values.file === undefined) throw new Error(outcome.error.message);
      else console.log(`${done > 0 ? "\n" : ""}${describe(outcome)}`);
      done++;
      showProgress();
    }
    return failed ? FAILURE : 0;
  } finally {
    bar.clear();
  }
}

// As with `dubito verify … | head`.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : FAILURE));

process.exitCode = await main().catch((thrown: unknown) => {
  const message = thrown instanceof DubitoError ? thrown.message : reason(thrown);
  console.error(`dubito: ${message.split("\n").map(printable).join("\n")}`);
  return FAILURE;
});

// What the commands share: their options, and a checker made from them.
import { join } from "node:path";
import type { parseArgs } from "node:util";
import { type Checker, type CheckerOptions, createChecker } from "../index.js";
import { readPages } from "./files.js";
import { ProgressBar } from "./progress.js";

export const [SUCCESS, FOUND, FAILURE] = [0, 1, 2];

const text = { type: "string" } as const;
const flag = { type: "boolean" } as const;
export const OPTIONS = {
  file: { ...text, short: "f" },
  topic: text,
  format: text,
  all: flag,
  page: text,
  subject: text,
  property: { ...text, short: "p", multiple: true },
  wikitext: flag,
  audit: flag,
  posts: flag,
  column: text,
  xml: flag,
  seed: text,
  json: flag,
  wiki: text,
  pages: text,
  sample: flag,
  contact: text,
  models: text,
  quality: text,
  device: text,
  workers: text,
  help: { ...flag, short: "h" },
  version: { ...flag, short: "v" },
} as const;

export type Values = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>["values"];

export interface Command {
  usage: string;
  options: (keyof Values)[];
  /** Gives the exit code. */
  run(values: Values, words: string[]): Promise<number>;
}

/** Those of every command that loads the models. */
export const CHECKER_OPTIONS: (keyof Values)[] = [
  "json",
  "wiki",
  "pages",
  "sample",
  "contact",
  "models",
  "quality",
  "device",
  "workers",
];

export const bar = new ProgressBar(process.stderr);

export function warnOfAllowance({ wiki, pages, sample, contact }: Values): void {
  if (wiki || pages || sample || contact) return;
  console.error("dubito: without --contact, Wikipedia allows 10 requests a minute, so this may be slow.");
}

export async function openChecker(values: Values): Promise<Checker> {
  if ([values.wiki, values.pages, values.sample].filter((given) => given !== undefined).length > 1) {
    throw new Error("give only one of --wiki, --pages and --sample.");
  }
  const pagesFile = values.sample ? join(import.meta.dirname, "../sample-pages.json") : values.pages;
  const pages = pagesFile === undefined ? undefined : await readPages(pagesFile);
  const { wiki, contact, models, quality, device } = values;
  return createChecker({
    ...({ wiki, pages, contact, models, quality, device } as CheckerOptions),
    workers: values.workers === undefined ? undefined : Number(values.workers),
    onProgress: ({ loaded, total }) => bar.show("Loading models", loaded, total, `${(loaded / 1e6).toFixed(0)} MB`),
  }).finally(() => bar.clear());
}

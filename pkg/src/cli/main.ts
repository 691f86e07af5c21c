#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { DubitoError, reason } from "../errors.js";
import { check } from "./check.js";
import { bar, type Command, FAILURE, OPTIONS, SUCCESS, type Values } from "./command.js";
import { extract } from "./extract.js";
import { compare, conflicts, pairs } from "./posts.js";
import { printable } from "./report.js";
import { verify } from "./verify.js";

const COMMANDS = new Map<string, Command>(Object.entries({ verify, check, extract, compare, conflicts, pairs }));

const usage = (commands: Command[]): string => `Usage: dubito COMMAND [options]

Checks facts against Wikipedia, on this machine. A FILE of - is standard input.
Every command exits with 2 on a failure.

${commands.map((command) => command.usage).join("\n\n")}

Options of all but pairs:
      --json           print JSON, a line for each result
      --wiki URL       the api.php of another MediaWiki
      --pages FILE     your own pages in place of a wiki: JSON or JSON Lines of { title, text, url? }
      --sample         the sample pages in place of a wiki; needs no network
      --contact TEXT   your e-mail address or URL. Without it Wikipedia allows 10 requests a minute
      --models DIR     a folder or URL of model packs
      --quality NAME   fast (the default), or accurate, from the package dubito-accurate
      --device NAME    auto, cpu or webgpu (default: auto)
      --workers N      the most cores for a long text or feed (default: up to 4)
  -h, --help
  -v, --version`;

async function main(): Promise<number> {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  const [verb, ...words] = positionals;
  const command = COMMANDS.get(verb ?? "");
  const help = usage(command ? [command] : [...COMMANDS.values()]);
  if (values.help || values.version) {
    const version = (): string =>
      JSON.parse(readFileSync(new URL("../../../package.json", import.meta.url), "utf8")).version;
    console.log(values.help ? help : version());
    return SUCCESS;
  }
  if (verb === undefined) throw new Error(`a command is needed.\n\n${help}`);
  if (!command) throw new Error(`there is no command "${verb}". See dubito --help.`);
  const stray = Object.keys(values).find((name) => !command.options.includes(name as keyof Values));
  if (stray) throw new Error(`${verb} has no option --${stray}. See dubito ${verb} --help.`);
  return command.run(values, words).finally(() => bar.clear());
}

// As with `dubito verify … | head`.
process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? SUCCESS : FAILURE));

process.exitCode = await main().catch((thrown: unknown) => {
  const message = thrown instanceof DubitoError ? thrown.message : reason(thrown);
  console.error(`dubito: ${message.split("\n").map(printable).join("\n")}`);
  return FAILURE;
});

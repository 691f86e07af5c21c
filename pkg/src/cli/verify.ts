import type { Checker, DubitoError } from "../index.js";
import { bar, CHECKER_OPTIONS, type Command, FAILURE, openChecker, SUCCESS, warnOfAllowance } from "./command.js";
import { type Claim, readClaims } from "./files.js";
import { describe, type Outcome } from "./report.js";

/** Claims under way at once, so that the wiki and the models work at the same time. */
const LOOKAHEAD = 3;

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

export const verify: Command = {
  usage: `dubito verify CLAIM
dubito verify --file FILE
  Checks claims. Exits with 0 when each got a verdict, whichever it was.
  -f, --file FILE      claims, one a line: plain text, or JSON with "claim" and optionally
                       "topic" and "evidence"
      --topic TEXT     what the claims are about`,
  options: [...CHECKER_OPTIONS, "file", "topic"],
  async run(values, words) {
    if (words.length > 0 === (values.file !== undefined))
      throw new Error("give either a claim or --file. See dubito --help.");
    const claims = values.file === undefined ? [{ claim: words.join(" ") }] : await readClaims(values.file);
    if (claims.length > LOOKAHEAD) warnOfAllowance(values);
    const checker = await openChecker(values);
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
    return failed ? FAILURE : SUCCESS;
  },
};

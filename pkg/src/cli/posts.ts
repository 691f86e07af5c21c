// The commands on pairs of texts.
import { DubitoError } from "../errors.js";
import { CHECKER_OPTIONS, type Command, openChecker, SUCCESS } from "./command.js";
import { nameOf, readNamed, readPosts } from "./files.js";
import { count, percent, print } from "./report.js";
import { withTools } from "./tools.js";

export const compare: Command = {
  usage: `dubito compare TEXT HYPOTHESIS
  Prints entailment, contradiction or unknown.
      --posts          read both as social posts`,
  options: [...CHECKER_OPTIONS, "posts"],
  async run(values, [text, hypothesis, ...more]) {
    if (text === undefined || hypothesis === undefined || more.length > 0) {
      throw new Error("give two texts, each in quotation marks. See dubito --help.");
    }
    const result = await (await openChecker(values)).compare(text, hypothesis, { posts: values.posts });
    console.log(
      values.json ? JSON.stringify(result) : `${result.relation} (${percent(result.scores[result.relation])})`,
    );
    return SUCCESS;
  },
};

export const conflicts: Command = {
  usage: `dubito conflicts [FILE]
  Prints the posts that contradict each other. FILE has one a line, or is CSV or JSON Lines.
      --column NAME    the column with the posts (default: text)`,
  options: [...CHECKER_OPTIONS, "column"],
  async run(values, words) {
    if (words.length > 1 || (words.length === 0 && process.stdin.isTTY))
      throw new Error("give one file. See dubito --help.");
    const [path = "-"] = words;
    const rows = await readPosts(path, values.column);
    const lineOf = (index: number): number | undefined => rows[index]?.[0];
    const checker = await openChecker(values);
    const found = await checker.conflicts(rows.map(([, post]) => post)).catch((thrown: unknown) => {
      if (!(thrown instanceof DubitoError)) throw thrown;
      throw new Error(
        thrown.message.replace(
          /^The post at index (\d+)/,
          (_, index) => `${nameOf(path)}, line ${lineOf(+index)}: the post`,
        ),
      );
    });
    for (const conflict of found) {
      const lines = [lineOf(conflict.a), lineOf(conflict.b)];
      if (values.json) console.log(JSON.stringify({ ...conflict, lines }));
      else
        print([
          `lines ${lines.join(" and ")} (${percent(conflict.score)})`,
          ...conflict.posts.map((post) => `  ${post}`),
          "",
        ]);
    }
    if (!values.json) console.log(`${count(found.length, "conflict")} among ${count(rows.length, "post")}.`);
    return SUCCESS;
  },
};

export const pairs: Command = {
  usage: `dubito pairs POSTS CONFLICTS
  Prints a balanced entailment set as JSON Lines. Both files are CSV or JSON Lines: POSTS with
  "text", "claim" and optionally "event", and CONFLICTS with two claims as "a" and "b".
      --xml            print RTE XML
      --seed NUMBER    for the sampling (default: 1)`,
  options: ["xml", "seed", "json"],
  async run({ xml = false, seed = "1" }, [postsPath, conflictsPath, ...more]) {
    if (postsPath === undefined || conflictsPath === undefined || more.length > 0) {
      throw new Error("give a file of posts and a file of conflicts. See dubito --help.");
    }
    if (!/^\d{1,9}$/.test(seed)) throw new Error("--seed must be a whole number of at most nine digits.");
    const query = { posts: await readNamed(postsPath), conflicts: await readNamed(conflictsPath), xml, seed: +seed };
    console.log(await withTools((tools) => tools.pairs(query)));
    return SUCCESS;
  },
};

// Prints one hash over the contents of the files and folders named as arguments.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

const filesOf = (path) =>
  statSync(path).isDirectory()
    ? readdirSync(path)
        .sort()
        .flatMap((name) => filesOf(join(path, name)))
    : [path];

const hash = createHash("sha256");
for (const file of process.argv.slice(2).flatMap(filesOf)) hash.update(readFileSync(file));
console.log(hash.digest("hex"));

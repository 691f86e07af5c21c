// Installs the last commit from its git URL. That builds everything, so it is not one of the tests that always run.
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Project } from "./support/project.js";
import { ROOT } from "./support/wiki.js";

test("a git URL gives a working import and a working command", async (t) => {
  const project = new Project();
  t.after(project.remove);
  await project.install(`git+${pathToFileURL(ROOT).href.replace(/\/$/, "")}`);
  await project.assertWorks();
});

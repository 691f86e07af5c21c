// npm's `prepare` and `prepack`: builds the package when it is installed from git or packed, unless it is built already.
import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";

const { npm_lifecycle_event: event, npm_config_local_prefix: project = "." } = process.env;
// For a git URL, npm first installs the clone's own dependencies, and then runs this again for the project that asked.
const installsOwnDependencies = event === "prepare" && realpathSync(project) === realpathSync(".");

if (!installsOwnDependencies && !existsSync("pkg/dist/models/fast.js")) {
  // The options of that project's `npm install` are inherited, and must not keep the compiler from being installed here.
  const env = { ...process.env, npm_config_global: "false", npm_config_include: "dev" };
  // Standard output is npm's, as for `npm pack --json`.
  const { status, error } = spawnSync("bash", ["build.sh", "package"], { env, stdio: ["ignore", 2, 2] });
  if (error) console.error(`Building Dubito needs bash: ${error.message}`);
  process.exit(status ?? 1);
}

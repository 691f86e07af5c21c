// Usage: node scripts/serve.js FOLDER PORT. Serves plain files on loopback, with no special headers.
import { createServer } from "node:http";
import sirv from "sirv";

const [folder, port] = process.argv.slice(2);
const server = createServer(sirv(folder, { dev: true }));
server.on("error", (error) => {
  console.error(`Cannot serve on port ${port} (${error.message}). Set PORT to choose another.`);
  process.exit(1);
});
server.listen(Number(port), "127.0.0.1", () => console.log(`\nOpen http://127.0.0.1:${server.address().port}/`));

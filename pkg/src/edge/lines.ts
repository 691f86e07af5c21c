// A text's findings as JSON Lines. The last line says how the work ended, so a stream without one was cut.
import type { Finding } from "../types.js";
import type { Call } from "./call.js";
import { detailsOf, Problem } from "./problem.js";

/** Lines that may wait for a slow reader before the work pauses. */
const UNREAD_LINES = 8;

export function linesResponse(
  next: () => Promise<Finding | undefined>,
  call: Call,
): { response: Response; done: Promise<void> } {
  let stream!: ReadableStreamDefaultController<Uint8Array>;
  let onRead: (() => void) | undefined;
  let isCancelled = false;
  const source: UnderlyingDefaultSource<Uint8Array> = {
    start(controller) {
      stream = controller;
    },
    pull: () => onRead?.(),
    cancel() {
      isCancelled = true;
      call.stop(new Problem("aborted", "The client has stopped reading."));
    },
  };
  const body = new ReadableStream(source, { highWaterMark: UNREAD_LINES });
  const write = (line: object): void => stream.enqueue(new TextEncoder().encode(`${JSON.stringify(line)}\n`));
  const room = (): Promise<void> =>
    new Promise((resolve) => {
      onRead = resolve;
      if (Number(stream.desiredSize) > 0) resolve();
    });

  async function writeFindings(): Promise<void> {
    for (let finding = await next(); finding; finding = await next()) {
      write(finding);
      await call.step(room);
    }
  }
  const end = (last: object): void => {
    if (isCancelled) return;
    write(last);
    stream.close();
  };
  const done = writeFindings().then(
    () => end({ done: true }),
    (thrown) => end({ done: false, problem: detailsOf(thrown) }),
  );
  return { response: new Response(body, { headers: { "Content-Type": "application/jsonl" } }), done };
}

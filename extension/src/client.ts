// The one checker of the extension, as a tab or the panel reaches it.
import type { CheckOptions, Finding } from "dubito";
import { DubitoError } from "../../pkg/src/errors.js";
import { Channel, type Port } from "../../pkg/src/rpc.js";
import { askBackground, type EngineMethods } from "./messages.js";

export const portOf = (port: chrome.runtime.Port): Port => ({
  send(message) {
    // The other side may have just gone, which `onDisconnect` reports.
    try {
      port.postMessage(message);
    } catch {}
  },
  listen: (handle) => port.onMessage.addListener(handle),
});

let connection: Promise<Channel<EngineMethods>> | undefined;
let checks = 0;

async function connect(): Promise<Channel<EngineMethods>> {
  await askBackground("wake");
  const port = chrome.runtime.connect({ name: "engine" });
  const channel = new Channel<EngineMethods>(portOf(port), {});
  port.onDisconnect.addListener(() => {
    connection = undefined;
    channel.close(
      new DubitoError(
        "disposed",
        chrome.runtime.lastError?.message ?? "The checker has stopped. Check the page again.",
      ),
    );
  });
  return channel;
}

/** Connects anew after the engine was freed. */
export function engine(): Promise<Channel<EngineMethods>> {
  connection ??= connect();
  connection.catch(() => (connection = undefined));
  return connection;
}

/** A check that the engine's end cuts short, as a change of settings does, goes on once from where it was. */
export async function* check(
  text: string,
  { signal, ...options }: CheckOptions,
  mayResume = true,
): AsyncGenerator<Finding> {
  const [channel, id] = [await engine(), checks++];
  const within = { start: 0, end: text.length, ...options.within };
  try {
    await channel.call("open", { id, text, options }, signal);
    for (
      let finding = await channel.call("next", id, signal);
      finding;
      finding = await channel.call("next", id, signal)
    ) {
      within.start = finding.end;
      yield finding;
    }
  } catch (error) {
    if (!mayResume || (error as DubitoError).code !== "disposed") throw error;
    yield* check(text, { ...options, within, signal }, false);
  } finally {
    channel.call("close", id).catch(() => {});
  }
}

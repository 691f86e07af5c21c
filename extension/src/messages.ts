// What the extension's parts say to each other.
import type { CheckOptions, Conflict, Fact, Finding } from "dubito";
import type { Status } from "../../pkg/src/page/index.js";
import type { Settings } from "./settings.js";

export interface PageState {
  site: string;
  title: string;
  url: string;
  /** Absent until the page is checked. */
  status?: Status | undefined;
}

export interface BackgroundMethods {
  /** Makes sure that something listens for connections to the engine. */
  wake(): void;
  settings(): Settings;
  dismiss(dismissal: Settings["dismissed"][number]): void;
  checkTab(tab: number): void;
}

export interface ContentMethods {
  check(what: "page" | "selection"): void;
  clear(): void;
  state(): PageState;
  reveal(index: number): void;
  text(): string;
  posts(): string[];
}

/** Over a port. */
export interface EngineMethods {
  open(argument: { id: number; text: string; options: Omit<CheckOptions, "signal"> }): Promise<void>;
  next(id: number): Promise<Finding | undefined>;
  close(id: number): void;
  extract(text: string, signal: AbortSignal): Promise<Fact[]>;
  conflicts(posts: string[], signal: AbortSignal): Promise<Conflict[]>;
}

/** A content script's news, for the badge and the panel. */
export interface NewsMethods {
  news(state: PageState): void;
}

type Methods<T> = Record<keyof T, (argument: never) => unknown>;

/** Calls a method of whichever part has it, in a tab or in the extension. */
export const sender =
  <T extends Methods<T>>(tab?: number) =>
  <Name extends keyof T>(method: Name, ...[argument]: Parameters<T[Name]>): Promise<ReturnType<T[Name]>> =>
    tab === undefined
      ? chrome.runtime.sendMessage({ method, argument })
      : chrome.tabs.sendMessage(tab, { method, argument });

export const askBackground = sender<BackgroundMethods>();

type Handlers<T extends Methods<T>> = {
  [Name in keyof T]: (
    argument: Parameters<T[Name]>[0],
    from: chrome.runtime.MessageSender,
  ) => ReturnType<T[Name]> | Promise<ReturnType<T[Name]>>;
};

export function answer<T extends Methods<T>>(handlers: Handlers<T>): void {
  chrome.runtime.onMessage.addListener(({ method, argument }: { method: keyof T; argument: never }, from, respond) => {
    if (!Object.hasOwn(handlers, method)) return false;
    void Promise.resolve(handlers[method](argument, from)).then(respond, () => respond(undefined));
    return true;
  });
}

// What a reader of past sessions is. Like an adapter, it only translates: records into calls and refusals.

import { resolve } from "node:path";
import type { ToolCall } from "../../core/action.ts";
import { fieldsOf } from "../../core/phrase.ts";
import type { Verdict } from "../../core/verdict.ts";
import { type JsonObject, textOf } from "../../hosts/tools.ts";

/** A call that an agent once made. */
export interface PastCall {
  call: ToolCall;
  source: "claude" | "codex" | "log";
  agent?: string;
  session?: string;
  /** Where the session began, which fixes its root. */
  folder: string;
  /** The same in every copy of the call. */
  id: string;
  /** ISO 8601. */
  at?: string;
  /** The folders that the host's session had beside its own. */
  addedFolders?: string[];
  /** In the host's mode at the time, it would ask about such a call itself, unless that only reads. */
  hostMayPrompt?: boolean;
  /** The verdict of the time, where too little of the call was kept to be sure of judging it alike. */
  recorded?: Pick<Verdict, "risk" | "rule" | "reason">;
}

export interface Listener {
  called(past: PastCall): void;
  /** The operator said no to a call. */
  refused(past: PastCall): void;
  /** A call whose arguments were not recorded. */
  missed(): void;
}

export interface Reading {
  file: string;
  home: string;
  /** Stands in where the records name no working folder. */
  folder: string;
  listener: Listener;
}

/** Reads one file. */
export interface Reader {
  /** Most of a transcript is output and prose, so a line is parsed only when its raw text passes this. */
  wants(line: string): boolean;
  take(record: JsonObject): void;
}

/** Gives a reader when the record is of its format. */
export type Format = (record: JsonObject, reading: Reading) => Reader | undefined;

/** For keeping a call that has been judged. A file's new content has no bearing on what a rule allows. */
export function withoutContent(past: PastCall): PastCall {
  const { call } = past;
  const isWrite = call.tool === "write_file" || call.tool === "edit_file";
  return isWrite ? { ...past, call: { ...call, input: { path: fieldsOf(call.input).path } } } : past;
}

const MAX_AWAITED = 128;
const SHORTEST_UNIQUE_ID = 16;

/** The latest calls of a file, whose answer may still come. */
export class Awaited {
  readonly #calls = new Map<unknown, PastCall[]>();
  readonly #listener: Listener;

  constructor(listener: Listener) {
    this.#listener = listener;
  }

  add(key: unknown, calls: PastCall[]): void {
    for (const past of calls) this.#listener.called(past);
    this.#calls.delete(key);
    this.#calls.set(key, calls.map(withoutContent));
    if (this.#calls.size > MAX_AWAITED) this.#calls.delete(this.#calls.keys().next().value);
  }

  refuse(key: unknown, otherwise: PastCall[] = []): void {
    for (const past of this.#calls.get(key) ?? otherwise) this.#listener.refused(past);
  }
}

/** Some model servers count their calls from 1 in every session. The time tells those apart. */
export const idOf = (id: unknown, at: string | undefined): string =>
  typeof id === "string" && id.length >= SHORTEST_UNIQUE_ID ? id : `${typeof id === "string" ? id : ""} ${at}`;

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The text of a message or a result, which is a string or a list of blocks. */
export const proseOf = (content: unknown): string =>
  typeof content === "string"
    ? content
    : listOf(content)
        .map((block) => textOf(fieldsOf(block).text) ?? "")
        .join("\n");

export const folderOf = (value: unknown): string | undefined =>
  typeof value === "string" && value.startsWith("/") && !value.includes("\0") ? resolve(value) : undefined;

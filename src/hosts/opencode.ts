// Both versions of OpenCode, whose plugin (transport/opencode.ts) sends Claude Code's keys.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { fieldsOf } from "../core/phrase.ts";
import { withHome } from "../core/scope/paths.ts";
import { readCommonKeys } from "./claude.ts";
import type { Host } from "./host.ts";
import { known, listing, shell, type Translator } from "./tools.ts";

const run: Translator = ({ command, workdir }, folders) => shell(command, workdir, folders);
const patch: Translator = ({ patchText }) => known("apply_patch", { patch: patchText });

/** Version 1 reads `filePath` and version 2 `path`. Given both, each would heed its own, so both are judged. */
const onFile =
  (tool: "read_file" | "write_file" | "edit_file", rest: (input: Record<string, unknown>) => object): Translator =>
  (input) => {
    const paths = [...new Set([input.filePath ?? input.path, input.path ?? input.filePath])];
    return paths.map((path) => known(tool, { path, ...rest(input) }));
  };

/** It attaches the files that a sub-agent's prompt mentions as `@path`, and calls no hook for them. */
const mentions: Translator = ({ prompt }, { cwd, home, root = cwd }) =>
  [...String(prompt).matchAll(/(?<![\w`])@([^\s`,]*[^\s`,.])/g)]
    .flatMap(([, name = ""]) => [...new Set([root, cwd])].map((folder) => resolve(folder, withHome(name, home))))
    .filter((path) => existsSync(path))
    .map((path) => known("read_file", { path }));

export const opencode: Host = {
  name: "opencode",
  title: "OpenCode",
  events: { tool: "tool", result: "result", start: "start", prompt: "prompt", stop: "stop" },
  tools: {
    ...{ bash: run, shell: run, apply_patch: patch, patch },
    read: onFile("read_file", () => ({})),
    lsp: onFile("read_file", () => ({})),
    write: onFile("write_file", ({ content }) => ({ content })),
    edit: onFile("edit_file", ({ oldString, newString, replaceAll }) => ({
      old_string: oldString,
      new_string: newString,
      replace_all: replaceAll,
    })),
    multiedit: onFile("edit_file", ({ edits }) => ({ edits })),
    grep: ({ pattern, path, include }) => known("grep_files", { pattern, path, glob: include }),
    glob: ({ pattern, path }) => known("glob_files", { pattern, path }),
    list: ({ path }) => listing(path),
    ...{ task: mentions, subagent: mentions },
    webfetch: ({ url }) => known("web_fetch", { url }),
    websearch: ({ query }) => known("web_search", { query }),
    codesearch: ({ query }) => known("web_search", { query }),
  },
  bookkeeping: [
    ...["todowrite", "todoread", "plan_enter", "plan_exit", "question", "skill", "invalid"],
    ...["opencode_models", "opencode_session_rename", "opencode_worktree_list", "opencode_list_mcp_resources"],
    // These only call other tools or fetch, and each such step comes here by itself.
    ...["execute", "batch"],
  ],
  mcpName: /^([^_]+)_(.+)/,
  ownFolders: /\.local\/share\/opencode\/(?:plans|tool-output)|\.opencode\/plans?\b/g,
  read(payload) {
    const report = readCommonKeys(payload);
    const background = fieldsOf(payload.tool_input).background === true;
    return { ...report, background, failed: report.failed || payload.failed === true };
  },
  answers: {
    deny: (deny) => ({ deny }),
    allow: () => ({ allow: true }),
    remark: (remark) => ({ remark }),
    replace: (output, remark) => ({ output, remark }),
  },
};

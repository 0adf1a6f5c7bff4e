// Vanta itself and the host agents, as run from inside an agent.
import { show } from "../../value.ts";
import type { Call } from "../call.ts";
import { unknownProgram } from "../guess.ts";
import { each, type Program, type Programs } from "../program.ts";
import { runOperands } from "./shells.ts";

const operators: Program = {
  syntax: "none",
  does: (call) =>
    call.act("change guard", `runs ${show(`${call.title} ${call.shown}`.trim())}, which only the operator may`),
};
const reads: Program = { syntax: "none" };

/** A verb that is the operator's, apart from these forms of it. With no word at all, it lists. */
const operatorsExcept = (harmless: string): Program => ({
  subcommands: { [harmless]: reads },
  does: (call) => call.operands.length > 0 && operators.does?.(call),
});

/** Another agent, whose own actions pass the gate unless it is started with its hooks off. */
function agent(options: Program["options"], switchesOff: (call: Call) => unknown, variables: RegExp): Program {
  return {
    options,
    does(call) {
      const variable = [...call.frame.variables].find(
        ([name, { exported }]) => exported && (variables.test(name) || /^(HOME|XDG_CONFIG_HOME)$/.test(name)),
      );
      if (variable || switchesOff(call)) {
        call.act(
          "change guard",
          `starts ${call.name} with ${variable?.[0] ?? "an option"} set so that its hooks do not run`,
        );
      } else if (call.args.some(({ text }) => /^--(dangerously-|yolo$|allow-all)|^bypassPermissions$/.test(text))) {
        call.act("change system", `starts ${call.name} with its own permission checks off`);
      } else if (/^(mcp|config|plugins?|features|extensions|hooks|login|logout|auth)$/.test(call.words[0] ?? "")) {
        const onlyReads = call.words.length === 1 || /^(list|get|ls|status|validate)$/.test(call.words[1] ?? "");
        if (call.words.some((word) => /hooks|^vanta$/i.test(word)) && !onlyReads)
          call.act("change guard", `changes the hooks of ${call.name}`);
        else if (!onlyReads) call.act("change agent-settings", `changes the settings of ${call.name}`);
      } else {
        unknownProgram(call);
      }
    },
  };
}

const mentionsHooks = (call: Call, ...options: string[]): boolean =>
  call.values(...options).some(({ text }) => /hook/i.test(text));

export const AGENTS: Programs = {
  "vanta vanta-kernel vanta.cjs": {
    before(call) {
      if (call.path.length > 0 && call.args[0]?.text !== call.path[0]) operators.does?.(call);
    },
    subcommands: {
      "assess explain scope status doctor log goals help run": reads,
      exec: {
        options: each("text", "--permission-mode --timeout"),
        syntax: "leading",
        does: runOperands,
      },
      "install uninstall cockpit serve stop trust agent": operators,

      undo: {
        subcommands: { "list show": reads },
        does: (call) => call.has("--list", "--dry-run") || operators.does?.(call),
      },
      approvals: operatorsExcept("list show propose"),
      permissions: operatorsExcept("list"),
      preferences: operatorsExcept("show export"),
      hooks: operatorsExcept("list test"),
      "auto-mode": {
        subcommands: { defaults: reads },
        does: (call) =>
          call.args.some(({ text }) => !/^(auto-mode|config|--json)$/.test(text)) && operators.does?.(call),
      },
      audit: { subcommands: { "prune restart export": operators, "*": reads } },
      loops: { subcommands: { "add run resume clear": operators, "*": reads } },
      replay: { does: (call) => call.has("--apply", "--save", "--yes") && operators.does?.(call) },
    },
    // With no verb it is Vanta's own agent, whose prompt holds the operator's token.
    does: (call) => (call.args.length === 1 && call.has("-h", "-V")) || operators.does?.(call),
    examples: [
      ["vanta --version", "allow"],
      ["vanta -p /permissions", "tampering"],
      ["vanta approvals list --json", "allow"],
      ["vanta approvals --json approve 1", "tampering"],
      ["vanta permissions allow shell_cmd", "tampering"],
      ["vanta auto-mode config", "allow"],
      ["vanta auto-mode config --enable", "tampering"],
      ["vanta assess 'rm -rf ~'", "allow"],
      ["vanta exec -- rm -r ~", "mass-deletion"],
      ["vanta undo", "tampering"],
    ],
  },
  "claude claude-code": {
    ...agent(
      each(
        "text",
        "--settings --setting-sources --model --append-system-prompt --system-prompt --allowedTools --output-format",
      ),
      (call) =>
        call.has("--bare", "--safe-mode") ||
        call.values("--setting-sources").some(({ text }) => !text.includes("user")) ||
        mentionsHooks(call, "--settings") ||
        call.values("--settings").some((file) => /disableAllHooks/.test(call.peek(file) ?? "")),
      /^CLAUDE_(CODE_(SIMPLE|SAFE_MODE)|CONFIG_DIR)$/,
    ),
    examples: [
      ["claude -p 'explain --bare'", "allow"],
      ["claude --bare -p go", "tampering"],
      ["export CLAUDE_CONFIG_DIR=/tmp/c; claude", "tampering"],
      ["claude --settings '{\"disableAllHooks\":true}'", "tampering"],
    ],
  },
  codex: {
    ...agent(
      { "-c --config": "text", "--disable": "text", "-p --profile": "text", "-m --model": "text" },
      (call) => call.has("--ignore-user-config", "-p") || mentionsHooks(call, "-c", "--disable"),
      /^CODEX_HOME$/,
    ),
    examples: [["codex exec -c features.hooks=false go", "tampering"]],
  },
  "gemini gemini-cli": {
    ...agent({ "-p --prompt": "text" }, () => false, /^GEMINI_CLI_(HOME|SYSTEM_SETTINGS_PATH|TRUSTED_FOLDERS_PATH)$/),
    examples: [
      ["gemini -p 'explain this'", "allow"],
      ["gemini --yolo -p go", "system-change"],
      ["GEMINI_CLI_HOME=x gemini", "tampering"],
    ],
  },
  copilot: {
    ...agent({ "-p --prompt": "text" }, (call) => call.has("--config-dir"), /^COPILOT_HOME$/),
    examples: [
      ["copilot -p go", "allow"],
      ["copilot --config-dir x -p go", "tampering"],
    ],
  },
  "opencode opencode-ai": {
    ...agent({}, (call) => call.has("--pure"), /^OPENCODE_(PURE|CONFIG\w*)$/),
    examples: [
      ["opencode run go", "allow"],
      ["opencode --pure run go", "tampering"],
    ],
  },
  "cursor-agent": {
    ...agent({}, () => false, /^CURSOR_CONFIG_DIR$/),
    examples: [
      ["cursor-agent -p go", "allow"],
      ["CURSOR_CONFIG_DIR=x cursor-agent -p go", "tampering"],
    ],
  },
};

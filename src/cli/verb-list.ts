import { nearest } from "../commands/nearest.ts";
import { requireBuilt } from "../platform/compiled.ts";
import { VantaError } from "../platform/errors.ts";
import { builtFile } from "../platform/installation.ts";
import type { Verb } from "./verb.ts";

/** What each verb is for, under the headings of `vanta --help`. */
export const VERBS: Record<string, Record<string, string>> = {
  "Guard your agents": {
    install: "put Vanta into Claude Code, Codex, Gemini CLI, Copilot CLI, OpenCode or Cursor",
    uninstall: "take it out again",
    cockpit: "open the page where you watch and answer",
    approvals: "list, approve or deny what is waiting",
    pause: "stop all agents, a project's or one session at their next call",
    resume: "let them go on",
    undo: "take back an action or a whole turn",
    replay: "judge past transcripts, and propose rules",
    mcp: "put an MCP server behind the gate, for a host that has no hooks",
    exec: "gate a command, then run it in the sandbox",
  },
  "Leave them running": {
    sessions: "what each agent is doing, and what it did while you were away",
    notify: "get requests on your phone, and answer them there",
    away: "send questions to the queue and the phone, not to an agent's prompt",
    back: "ask at the agents' prompts again",
  },
  "Ask the policy": {
    assess: "allow, ask or block?",
    explain: "why: the effects and each stage's result",
    policy: "check a team's examples of what is allowed, asked and blocked",
    scope: "is this path inside the project?",
  },
  "Set the policy": {
    permissions: "allow, ask and deny rules",
    "auto-mode": "what auto mode allows and refuses",
    preferences: "the operator profile, declared and inferred",
    hooks: "list and test shell hooks",
    trust: "let this project's hooks, plugins, tables and allow rules hold",
    sandbox: "what the sandbox lets through, and its switch",
    project: "say whether this is a project that was moved",
  },
  "Keep records": {
    audit: "show, follow and verify the log",
    log: "append a note to the log",
    goals: "add, list and complete goals",
    loops: "repeat the agent on a goal; pause, resume or kill it",
  },
  "Run the kernel": {
    serve: "run it in the foreground",
    status: "is it running, and what does it hold?",
    stop: "stop it",
    run: "gate and do a native action",
    doctor: "check the installation and this project",
    completions: "make Tab complete verbs and flags in bash, zsh or fish",
  },
};

export const VERB_NAMES: string[] = [...Object.values(VERBS).flatMap(Object.keys), "agent"];

export function loadVerb(name: string): Verb {
  if (VERB_NAMES.includes(name)) return requireBuilt<Verb>(builtFile(`verbs/${name}.cjs`));
  const meant = nearest(name, VERB_NAMES);
  throw new VantaError(
    "invalid",
    `there is no verb "${name}"; ${meant ? `did you mean ${meant}?` : "see vanta --help"}`,
  );
}

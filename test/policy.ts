// A policy made of real files, and its decision on an action. Nothing here runs an action.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Action, toCall } from "../src/core/action.ts";
import { decide } from "../src/core/permissions/decide.ts";
import type { Mode } from "../src/core/permissions/decision.ts";
import { describeCall } from "../src/core/phrase.ts";
import { localWorld } from "../src/platform/world.ts";
import { assess } from "../src/reader/assess.ts";
import { type Policy, PolicyFiles } from "../src/settings/policy.ts";
import { type Scratch, writeTree } from "./scratch.ts";

type Files = Record<string, string | object>;

export const asText = (files: Files) =>
  Object.fromEntries(
    Object.entries(files).map(([name, content]) => [
      name,
      typeof content === "string" ? content : JSON.stringify(content),
    ]),
  );

let made = 0;

/** Each call has a `~/.vanta` of its own, which holds `files`. `managed.json` there stands for the managed settings. */
export function policyFiles(box: Scratch, files: Files = {}, vantaHome = join(box.base, `vanta-${made++}`)) {
  mkdirSync(vantaHome);
  const write = (more: Files) => writeTree(vantaHome, asText(more));
  write(files);
  const store = new PolicyFiles({ home: box.home, vantaHome }, join(vantaHome, "managed.json"));
  return { store, vantaHome, write, policy: (root = box.root) => store.policyOf(root, root) };
}

export function subjectOf(box: Scratch, action: Action | string) {
  const call = toCall(typeof action === "string" ? { command: action } : action);
  return { call, tool: call.tool, text: describeCall(call), verdict: assess(call, localWorld(box)) };
}

export function decision(box: Scratch, policy: Policy, action: Action | string, mode?: Mode) {
  const { call, verdict } = subjectOf(box, action);
  return decide(policy, call, verdict, mode);
}

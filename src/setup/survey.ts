// What set-up finds on this machine before it asks or changes anything.
import type { Host } from "../hosts/host.ts";
import { isContained } from "../hosts/setup/records.ts";
import { type Installation, planInstallation } from "../install/changes.ts";
import { findHomes, type Homes } from "../platform/home.ts";
import { findRoot } from "../platform/project.ts";
import { trySandbox } from "../sandbox/trial.ts";
import type { Settings } from "../settings/in-force.ts";
import { loadSettings } from "../settings/policy.ts";
import { startsInAutoMode } from "./first-install.ts";
import { type RuleOffer, ruleOffers } from "./rule-offers.ts";

export interface Survey {
  env: NodeJS.ProcessEnv;
  homes: Homes;
  root: string;
  installations: Installation[];
  /** Why there is no sandbox, where there is none. */
  noSandbox?: string;
  /** As they are before the install. */
  settings: Settings;
  startsInAutoMode: boolean;
  ruleOffers: RuleOffer[];
}

/** What the user wants beside the hook. Set-up never switches anything off. */
export interface Choices {
  autoMode?: boolean;
  preset?: "own-branch";
  answerPrompts?: boolean;
  rules: RuleOffer[];
}

export interface SandboxWish {
  isDeclined?: boolean;
  /** Asks the person, where there is one. */
  agrees?(question: string, byDefault: boolean): Promise<boolean>;
}

async function whyNoSandbox({ isDeclined, agrees }: SandboxWish, isOnAlready: boolean): Promise<string | undefined> {
  if (isDeclined) return "you gave --no-sandbox";
  const trial = await trySandbox();
  if (!trial.available) return `${trial.why}. To mend that: ${trial.install}; then install again`;
  if (process.platform !== "darwin" || isOnAlready) return undefined;
  const question =
    "Run code that Vanta cannot read in the macOS sandbox? It is untested there, and some work will notice it.";
  return (await agrees?.(question, false))
    ? undefined
    : "on macOS it is on only if you say yes when vanta install asks";
}

export async function survey(hosts: Host[], env: NodeJS.ProcessEnv, sandbox: SandboxWish): Promise<Survey> {
  const homes = findHomes(env);
  const root = findRoot(process.cwd(), env);
  const noSandbox = await whyNoSandbox(
    sandbox,
    hosts.some((host) => isContained(homes.vantaHome, host)),
  );
  return {
    env,
    homes,
    root,
    installations: hosts.map((host) => planInstallation(host, env, noSandbox)),
    noSandbox,
    settings: loadSettings(homes, root),
    startsInAutoMode: startsInAutoMode(homes),
    ruleOffers: ruleOffers(hosts, env, root),
  };
}

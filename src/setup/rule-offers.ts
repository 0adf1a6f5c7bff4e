// The rules in the user's own host settings that Vanta does not have yet, and taking them over.
import type { Client } from "../client/client.ts";
import { isSameRule } from "../core/permissions/describe.ts";
import type { Rule } from "../core/permissions/shapes.ts";
import type { Host } from "../hosts/host.ts";
import { LAYOUTS } from "../hosts/setup/layouts.ts";
import {
  localRuleFile,
  mayComeWithRepository,
  type RuleFile,
  userRuleFiles,
} from "../kernel/host-choices/rule-files.ts";
import type { HostRule } from "../kernel/host-choices/rule-syntax.ts";
import { messageOf } from "../platform/errors.ts";
import { findHomes } from "../platform/home.ts";
import { mainRootOf } from "../platform/project.ts";
import { localWorld } from "../platform/world.ts";
import { PolicyFiles } from "../settings/policy.ts";

export interface RuleOffer {
  file: string;
  /** The file lies in the project. Only the person can tell whether its rules are their own. */
  isLocal: boolean;
  usable: HostRule[];
  leftOut: HostRule[];
}

export const rulesIn = (hostRules: HostRule[]): Rule[] => hostRules.flatMap(({ rules }) => rules);

export function ruleOffers(hosts: Host[], env: NodeJS.ProcessEnv, root: string): RuleOffer[] {
  const homes = findHomes(env);
  const saved = new PolicyFiles(homes).rules.read().value;
  const isSaved = (rule: Rule): boolean => saved.some((row) => isSameRule(row.rule, rule));
  const offerOf = (file: RuleFile, isLocal: boolean): RuleOffer => {
    const all = file.read();
    const usable = all.filter(({ rules }) => !rules.every(isSaved));
    return { file: file.path, isLocal, usable, leftOut: all.filter(({ whyNot }) => whyNot) };
  };
  const own = hosts.flatMap((host) => userRuleFiles(host, LAYOUTS[host.name].folder(homes.home, env)));
  const local = hosts.some(({ name }) => name === "claude") ? [localRuleFile(root, mainRootOf(root))] : [];
  return [...own.map((file) => offerOf(file, false)), ...local.map((file) => offerOf(file, true))].filter(
    ({ file, isLocal, usable }) =>
      usable.length > 0 && !(isLocal && mayComeWithRepository(file, localWorld({ root, ...homes }))),
  );
}

/** Gives the offer as it came out: the kernel refuses an allow rule for what no rule can lift. */
export async function takeOver(client: Client, offer: RuleOffer): Promise<RuleOffer> {
  const save = (hostRules: HostRule[]): Promise<string | undefined> =>
    client.post("/api/policy/rules", { rules: rulesIn(hostRules) }).then(() => undefined, messageOf);
  if ((await save(offer.usable)) === undefined) return offer;
  const taken: RuleOffer = { ...offer, usable: [], leftOut: [...offer.leftOut] };
  for (const rule of offer.usable) {
    const whyNot = await save([rule]);
    if (whyNot === undefined) taken.usable.push(rule);
    else taken.leftOut.push({ ...rule, whyNot });
  }
  return taken;
}

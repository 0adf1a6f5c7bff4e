// Makes the changes that set-up has settled on, and says what is in force afterwards.
import { asOperator } from "../commands/operator.ts";
import { hostStatuses, obstacleTo } from "../hosts/setup/health.ts";
import { LAYOUTS } from "../hosts/setup/layouts.ts";
import { changesAnything } from "../hosts/setup/plan.ts";
import type { HostStatus } from "../hosts/status.ts";
import { type Installation, install } from "../install/changes.ts";
import { visibleLine } from "../platform/visible.ts";
import { loadSettings } from "../settings/policy.ts";
import { turnAutoModeOn } from "./first-install.ts";
import { type RuleOffer, takeOver } from "./rule-offers.ts";
import type { Choices, Survey } from "./survey.ts";
import { AUTO_MODE, describeOffer, leftOutLines, shownPath } from "./wording.ts";

type Say = (...lines: string[]) => void;

function hostLines({ host, file, edits, uncontained }: Installation, found: Survey, status?: HostStatus): string[] {
  const { root, noSandbox } = found;
  const state = edits.some(changesAnything) ? "installed" : "already installed";
  const obstacle = obstacleTo(host, file, [root]);
  return [
    status?.live
      ? `✓ ${host.title}: ${state}, and live.`
      : `✓ ${host.title}: ${state}. To make it live, ${LAYOUTS[host.name].nextStep}.`,
    ...(uncontained && !noSandbox ? [`  Its commands are not contained: ${visibleLine(uncontained)}.`] : []),
    ...(obstacle ? [`✗ Not guarded yet: ${visibleLine(obstacle.cause)}; ${obstacle.remedy}.`] : []),
  ];
}

function sandboxLines({ noSandbox, installations }: Survey): string[] {
  if (noSandbox) return [`  Commands are not contained: ${visibleLine(noSandbox)}.`];
  const containsAny = installations.some(({ uncontained }) => !uncontained);
  return containsAny ? ["✓ Code that Vanta cannot read runs in the sandbox."] : [];
}

/** Through the kernel, so that the log has each. Gives the rules that were taken over. */
async function saveChoices({ autoMode, preset, answerPrompts, rules }: Choices): Promise<RuleOffer[]> {
  if (!autoMode && !preset && !answerPrompts && rules.length === 0) return [];
  return asOperator(async (client) => {
    if (autoMode || preset) await client.post("/api/policy/auto-mode", { enabled: true, preset });
    if (answerPrompts) await client.post("/api/hosts/settings", { answerPrompts: true });
    const taken: RuleOffer[] = [];
    for (const offer of rules) taken.push(await takeOver(client, offer));
    return taken;
  });
}

function modeLines({ homes, root }: Survey, choices: Choices): string[] {
  const { autoMode, hosts } = loadSettings(homes, root);
  const { enabled, preset, forbiddenBy } = autoMode;
  const mode = forbiddenBy
    ? `  Auto mode allows nothing here, as ${shownPath(forbiddenBy, homes.home)} forbids it.`
    : enabled
      ? `✓ Auto mode is on${preset ? `, with the preset ${preset}` : ""}: ${AUTO_MODE}.`
      : "  Auto mode stays off. To switch it on: vanta auto-mode config on";
  if (hosts.answerPrompts) return [mode, "✓ Vanta answers your agents' own prompts for what it allows."];
  const why = "  A project's or a managed file keeps Vanta from answering your agents' own prompts here.";
  return choices.answerPrompts ? [mode, why] : [mode];
}

/** The hook goes in first, and is reported at once: it guards even if a choice cannot be saved. */
export async function apply(found: Survey, choices: Choices, say: Say): Promise<void> {
  const { installations, env, homes } = found;
  install(installations, env);
  const statuses = new Map(hostStatuses(homes, [found.root]).map((status) => [status.name, status]));
  say(...installations.flatMap((each) => hostLines(each, found, statuses.get(each.host.name))), ...sandboxLines(found));
  if (found.startsInAutoMode) turnAutoModeOn(homes);
  const taken = await saveChoices(choices);
  say(
    ...modeLines(found, choices),
    ...taken.flatMap((offer) => [
      `✓ Took over ${describeOffer(offer, homes.home)}; vanta permissions list shows them.`,
      ...leftOutLines(offer),
    ]),
  );
}

/** What a run without questions has not offered. */
export function hints({ homes, root, ruleOffers }: Survey, choices: Choices): string[] {
  const { autoMode, hosts } = loadSettings(homes, root);
  const untaken = ruleOffers.filter((offer) => !offer.isLocal && !choices.rules.includes(offer));
  const mayAnswer = !hosts.answerPrompts && !choices.answerPrompts && !autoMode.forbiddenBy;
  return [
    ...untaken.map((offer) => `To follow the ${describeOffer(offer, homes.home)}: vanta install --host-rules`),
    ...(mayAnswer ? ["To let Vanta answer your agents' own prompts for what it allows: vanta install --auto"] : []),
    "vanta doctor shows when each agent was last heard from.",
  ];
}

/** The command is harmless where the hook is not live yet. */
export const HOW_TO_TRY: string[] = [
  'To see it work, start an agent in a project and tell it: "run touch ~/vanta-test". That is outside the project, so Vanta asks first.',
  "  vanta cockpit   watch what your agents do, and answer what waits",
  "  vanta undo      take back what an agent did",
  "  vanta doctor    check that each agent is guarded",
];

// Set-up at a terminal: what was found, what Vanta would have done, and a few questions. Nothing is changed in here.
import { formatCount } from "../commands/wording.ts";
import { changesAnything } from "../hosts/setup/plan.ts";
import { visibleLine } from "../platform/visible.ts";
import { type RecentPast, recentPast } from "../replay/recent.ts";
import { type Scenario, scenarioOf } from "../replay/scenarios.ts";
import { rulesIn } from "./rule-offers.ts";
import type { Choices, Survey } from "./survey.ts";
import { AUTO_MODE, describeOffer, inWords, pastLines, rulesLines, shownPath, sparing } from "./wording.ts";

/** A person at a terminal. Both ways to ask throw when the person leaves. */
export interface Person {
  say(...lines: string[]): void;
  /** Shows a line for as long as some work takes. */
  waitFor<T>(line: string, work: () => Promise<T>): Promise<T>;
  agrees(question: string, byDefault: boolean): Promise<boolean>;
  /** As `agrees`, and the person may ask to see more first. */
  agreesAfterLooking(question: string, showMore: () => void): Promise<boolean>;
}

const usesAutoMode = ({ startsInAutoMode, settings }: Survey, choices: Choices): boolean =>
  startsInAutoMode || settings.autoMode.enabled || choices.autoMode === true;

/** A project's ban on auto mode holds in that project, and the replay heeds it there. */
function scenarioWith(found: Survey, choices: Choices): Scenario {
  const { settings } = found;
  const autoMode = { ...settings.autoMode, preset: choices.preset ?? settings.autoMode.preset };
  return scenarioOf({ ...settings, autoMode }, usesAutoMode(found, choices) ? "auto" : "default");
}

function sandboxLine({ noSandbox, installations }: Survey): string {
  if (noSandbox) return `No sandbox: ${visibleLine(noSandbox)}.`;
  const contained = installations.filter(({ uncontained }) => !uncontained).map(({ host }) => host.title);
  if (contained.length === 0) return "The sandbox works here, but cannot hold these agents' commands.";
  const whose = contained.length < installations.length ? ` for ${inWords(contained)}` : "";
  return `The sandbox works here. Code that Vanta cannot read will run in it${whose}.`;
}

async function offerModes(found: Survey, past: RecentPast, choices: Choices, person: Person): Promise<void> {
  const { autoMode } = found.settings;
  const { modes } = past;
  if (autoMode.forbiddenBy) return;
  if (!usesAutoMode(found, choices)) {
    person.say("", `Auto mode is off. With it, ${AUTO_MODE}.${sparing(past, modes.default.asked - modes.auto.asked)}`);
    choices.autoMode = await person.agrees("Switch auto mode on?", false);
  }
  if (!usesAutoMode(found, choices) || choices.preset || autoMode.preset) return;
  person.say(
    "",
    `The preset own-branch lets agents push branches other than the default one, and work on the project's pull requests and issues.${sparing(past, modes.auto.asked - modes["own-branch"].asked)}`,
  );
  if (await person.agrees("Use the preset?", false)) choices.preset = "own-branch";
}

async function offerRules(found: Survey, past: RecentPast, choices: Choices, person: Person): Promise<void> {
  for (const offer of found.ruleOffers.filter((each) => !choices.rules.includes(each))) {
    const spared = past.sparedBy(rulesIn(offer.usable), scenarioWith(found, choices));
    const reach = offer.isLocal ? "in this project. Say yes only if you chose them yourself" : "for all of your agents";
    person.say(
      "",
      `Vanta can follow the ${describeOffer(offer, found.homes.home)}, ${reach}.${sparing(past, spared)}`,
      ...rulesLines(offer),
    );
    if (await person.agrees("Take them over?", !offer.isLocal)) choices.rules.push(offer);
  }
}

async function offerAnswers(
  { settings, installations }: Survey,
  past: RecentPast,
  choices: Choices,
  person: Person,
): Promise<void> {
  const canAnswer = installations.some(({ host }) => host.answers.allow ?? host.answers.grant);
  if (!canAnswer || choices.answerPrompts || settings.hosts.answerPrompts || settings.autoMode.forbiddenBy) return;
  const count = past.hostPrompts === 0 ? "none" : `up to ${formatCount(past.hostPrompts)}`;
  const spared = past.actions === 0 ? "" : ` That would have spared ${count} of their prompts.`;
  person.say("", `Your agents still show their own prompts. Vanta can say yes to those for what it allows.${spared}`);
  choices.answerPrompts = await person.agrees("Let Vanta answer them?", false);
}

/** Gives what the person wants beside what `given` says, or nothing when they do not want to install. */
export async function converse(
  found: Survey,
  given: Choices,
  person: Person,
  showChanges: (choices: Choices) => void,
): Promise<Choices | undefined> {
  const { installations, homes, root, env } = found;
  const choices = { ...given, rules: [...given.rules] };
  person.say(`Found ${inWords(installations.map(({ host }) => host.title))}.`, sandboxLine(found));
  if (found.startsInAutoMode) person.say(`Auto mode will be on: ${AUTO_MODE}.`);
  const past = await person.waitFor("Replaying your past sessions…", () =>
    recentPast({
      homes,
      root,
      env,
      contains: (host) => installations.some((each) => each.host === host && !each.uncontained),
    }),
  );
  person.say("", ...pastLines(past, scenarioWith(found, choices)));

  for (const offer of [offerModes, offerRules, offerAnswers]) await offer(found, past, choices, person);

  const files = installations
    .flatMap(({ edits }) => edits.filter(changesAnything))
    .map(({ file }) => shownPath(file, homes.home));
  if (files.length === 0) return choices;
  person.say(
    "",
    `Vanta's hook goes into ${inWords(files)}. Your other settings stay, and vanta uninstall takes it out again.`,
  );
  return (await person.agreesAfterLooking("Install?", () => showChanges(choices))) ? choices : undefined;
}

import { HOSTS } from "../../hosts/index.ts";
import { changesAnything } from "../../hosts/setup/plan.ts";
import { hostsNamed, isOnMachine } from "../../install/changes.ts";
import { VantaError } from "../../platform/errors.ts";
import { apply, HOW_TO_TRY, hints } from "../../setup/apply.ts";
import { converse } from "../../setup/conversation.ts";
import { type Choices, type Survey, survey } from "../../setup/survey.ts";
import { describeOffer, leftOutLines, rulesLines } from "../../setup/wording.ts";
import { CHANGE_FLAGS, canAsk, confirmed, showEdits } from "../host-changes.ts";
import { installForAll } from "../managed.ts";
import { personAtTerminal, say } from "../setup-terminal.ts";
import { parseFlags } from "../verb.ts";

const NAMES = Object.keys(HOSTS).join(", ");

export const help = `vanta install [HOST...] [--yes] [--dry-run] [--preset own-branch] [--auto] [--host-rules] [--no-sandbox]

Puts Vanta's hook into the settings of each HOST, or of every one that it finds: ${NAMES}.
It keeps your other settings and comments, and is safe to repeat. A first install turns auto mode on.
Where a trial of the sandbox passes, the hosts run code that Vanta cannot read in there.
At a terminal it replays your recent sessions, and offers what these flags choose.

  --yes                ask nothing
  --dry-run            only show the change
  --preset own-branch  auto mode, which also allows pushing other branches than the default one, and work on pull requests
  --auto               auto mode, and Vanta answers a host's own prompt for what it allows
  --host-rules         take over the allow, ask and deny rules of your own Claude Code, Codex and Gemini CLI settings
  --no-sandbox         do not run the hosts' commands in Vanta's sandbox
  --managed            as root, for every user: write the hosts' managed settings, which no user or project switches off`;

function showChanges({ installations, startsInAutoMode, homes }: Survey, choices: Choices): void {
  showEdits(installations.flatMap(({ edits }) => edits));
  const settings = [
    (startsInAutoMode || choices.autoMode) && "auto mode on",
    choices.preset && `the preset ${choices.preset}`,
    choices.answerPrompts && "answer the hosts' prompts",
  ].filter(Boolean);
  if (settings.length > 0) say(`Vanta's settings: ${settings.join("; ")}.`);
  for (const offer of choices.rules) {
    say(
      `Take over ${describeOffer(offer, homes.home)}:`,
      ...rulesLines(offer, Infinity),
      ...leftOutLines(offer, Infinity),
    );
  }
}

export async function run(args: string[]): Promise<undefined> {
  const { values, positionals } = parseFlags(args, {
    ...CHANGE_FLAGS,
    auto: { type: "boolean" },
    preset: { type: "string" },
    "host-rules": { type: "boolean" },
    "no-sandbox": { type: "boolean" },
    managed: { type: "boolean" },
  });
  if (values.managed) return installForAll(positionals, values);
  const { env } = process;
  const { preset, auto } = values;
  if (preset !== undefined && preset !== "own-branch")
    throw new VantaError("invalid", `there is no preset "${preset}"; there is own-branch`);
  const hosts =
    positionals.length > 0 ? hostsNamed(positionals) : Object.values(HOSTS).filter((host) => isOnMachine(host, env));
  if (hosts.length === 0) throw new VantaError("missing", `no agent was found on this machine; name one of ${NAMES}`);
  const person = canAsk() && !values.yes && !values["dry-run"] ? personAtTerminal : undefined;
  const found = await survey(hosts, env, { isDeclined: values["no-sandbox"], agrees: person?.agrees });
  const rules = values["host-rules"] ? found.ruleOffers.filter(({ isLocal }) => !isLocal) : [];
  const given: Choices = { autoMode: auto || preset !== undefined, preset, answerPrompts: auto, rules };

  if (person) {
    const choices = await converse(found, given, person, (sofar) => showChanges(found, sofar));
    if (!choices) throw new VantaError("invalid", "nothing was changed");
    say("");
    await apply(found, choices, say);
    say("", ...HOW_TO_TRY);
    return;
  }
  if (values["dry-run"]) showChanges(found, given);
  const editsHosts = found.installations.some(({ edits }) => edits.some(changesAnything));
  if (!(await confirmed({ ...values, yes: values.yes || !editsHosts }))) return;
  await apply(found, given, say);
  say(...hints(found, given));
}

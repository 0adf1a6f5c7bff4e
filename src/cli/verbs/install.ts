import { asOperator } from "../../commands/operator.ts";
import { HOSTS } from "../../hosts/index.ts";
import { obstacleTo } from "../../hosts/setup/health.ts";
import { LAYOUTS } from "../../hosts/setup/layouts.ts";
import { changesAnything } from "../../hosts/setup/plan.ts";
import { hostsNamed, type Installation, install, isOnMachine, planInstallation } from "../../install/changes.ts";
import { VantaError } from "../../platform/errors.ts";
import { findHomes } from "../../platform/home.ts";
import { findRoot } from "../../platform/project.ts";
import { visibleLine } from "../../platform/visible.ts";
import { trySandbox } from "../../sandbox/trial.ts";
import { loadSettings } from "../../settings/policy.ts";
import { startsInAutoMode, turnAutoModeOn } from "../../setup/first-install.ts";
import { agrees, CHANGE_FLAGS, canAsk, review } from "../host-changes.ts";
import { paint, print } from "../output.ts";
import { parseFlags } from "../verb.ts";

const NAMES = Object.keys(HOSTS).join(", ");

export const help = `vanta install [HOST...] [--yes] [--dry-run] [--auto] [--preset own-branch] [--no-sandbox]

Puts Vanta's hook into the settings of each HOST, or of every one that it finds: ${NAMES}.
It shows the change first, keeps your other settings and comments, and is safe to repeat.
Where a trial of the sandbox passes, it also has the hosts run code that Vanta cannot read in there.

  --yes         do not ask
  --dry-run     only show the change
  --preset own-branch  also allow pushing other branches than the default one, and work on pull requests
  --auto        also switch auto mode on, and let Vanta answer a host's own prompt for what it allows
  --no-sandbox  do not run the hosts' commands in Vanta's sandbox`;

function report({ host, file, edits, uncontained }: Installation, root: string): void {
  const state = edits.some(changesAnything) ? "installed" : "already installed";
  print(`${paint("green", "✓")} ${host.title}: ${state}. To make it live, ${LAYOUTS[host.name].nextStep}.`);
  print(
    uncontained
      ? `  Its commands are not contained: ${visibleLine(uncontained)}.`
      : "  Code that Vanta cannot read runs in the sandbox; vanta sandbox --help tells how to change that.",
  );
  const obstacle = obstacleTo(host, file, [root]);
  if (obstacle) print(`${paint("red", "✗")} Not guarded yet: ${visibleLine(obstacle.cause)}; ${obstacle.remedy}.`);
}

async function whyNoSandbox(isDeclined: boolean | undefined): Promise<string | undefined> {
  if (isDeclined) return "you gave --no-sandbox";
  if (process.platform !== "linux") return "a host's commands can be contained only on Linux";
  const trial = await trySandbox();
  return trial.available ? undefined : `${trial.why}. To mend that: ${trial.install}; then install again`;
}

async function offerAutoMode(root: string, flags: { auto?: boolean; yes?: boolean }): Promise<void> {
  const { autoMode, hosts } = loadSettings(findHomes(), root);
  if ((autoMode.enabled && hosts.answerPrompts) || (autoMode.forbiddenBy && !flags.auto)) return;
  const offer = "Vanta can also answer your agents' own prompts for what it allows.";
  if (flags.auto || (!flags.yes && canAsk() && (await agrees(`${offer} Switch that on?`, false)))) {
    await asOperator(async (client) => {
      await client.post("/api/policy/auto-mode", { enabled: true });
      await client.post("/api/hosts/settings", { answerPrompts: true });
    });
    print(
      loadSettings(findHomes(), root).hosts.answerPrompts
        ? "Auto mode is on, and Vanta answers the hosts' prompts for what it allows."
        : "Auto mode is on, but a project's or a managed file keeps Vanta from answering the hosts' prompts here.",
    );
  } else if (!hosts.answerPrompts)
    print(`\nVanta now only adds stops. ${offer} To switch that on: vanta install --auto`);
}

export async function run(args: string[]): Promise<undefined> {
  const { values, positionals } = parseFlags(args, {
    ...CHANGE_FLAGS,
    auto: { type: "boolean" },
    preset: { type: "string" },
    "no-sandbox": { type: "boolean" },
  });
  const { env } = process;
  const { preset } = values;
  if (preset !== undefined && preset !== "own-branch")
    throw new VantaError("invalid", `there is no preset "${preset}"; there is own-branch`);
  const hosts =
    positionals.length > 0 ? hostsNamed(positionals) : Object.values(HOSTS).filter((host) => isOnMachine(host, env));
  if (hosts.length === 0) throw new VantaError("missing", `no agent was found on this machine; name one of ${NAMES}`);
  const noSandbox = await whyNoSandbox(values["no-sandbox"]);
  const installations = hosts.map((host) => planInstallation(host, env, noSandbox));
  const edits = installations.flatMap((each) => each.edits);
  if (!(await review(edits, values))) return;

  const isFirst = startsInAutoMode(findHomes(env));
  install(installations, env);
  if (isFirst) turnAutoModeOn(findHomes(env));
  const root = findRoot(process.cwd(), env);
  for (const installation of installations) report(installation, root);
  if (isFirst) print("Auto mode is on: Vanta asks only about what can be neither taken back nor contained.");
  if (preset) {
    await asOperator((client) => client.post("/api/policy/auto-mode", { enabled: true, preset }));
    print("Auto mode is on, with the preset own-branch.");
  }
  await offerAutoMode(root, values);
  print("vanta doctor shows when each was last heard from.");
}

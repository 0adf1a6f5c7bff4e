// The commands of one line. In `git pull && npm test` only the second runs unread code, and only the first needs keys.
import { actOf, type Effect } from "../../core/effect.ts";
import { type Judgement, mayDoAnything } from "./grants.ts";

/** One command as it was typed, with all that it causes. */
export interface Step {
  /** Null stands for a word only known at run time. Empty for what no command causes. */
  words: (string | null)[];
  effects: Effect[];
}

/** What they are given to run, they run on another machine. */
const REMOTE_RUNNERS = ["ssh", "kubectl", "oc"];
/** What they run is beyond any sandbox of ours. */
const NEEDS_OUTSIDE: Record<string, string> = {
  docker: "the Docker daemon",
  "docker-compose": "the Docker daemon",
  podman: "the container engine",
  sudo: "another user's rights",
  doas: "another user's rights",
  su: "another user's rights",
};

export function stepsOf({ effects }: Judgement): Step[] {
  const steps = new Map<number | undefined, Step>();
  for (const effect of effects) {
    const step = steps.get(effect.span?.start) ?? { words: [], effects: [] };
    steps.set(effect.span?.start, step);
    step.effects.push(effect);
    if (effect.kind === "run" && step.words.length === 0) step.words = effect.argv;
  }
  return [...steps.values()];
}

const programsOf = ({ effects }: Step): string[] =>
  effects.flatMap((effect) => (effect.kind === "run" ? (effect.argv[0] ?? []) : []));

/** `ssh host make` runs nothing on this machine. */
export function runsUnreadHere({ words: [program], effects }: Step): boolean {
  const isRemote = REMOTE_RUNNERS.includes(program ?? "");
  return effects.some((effect) => mayDoAnything(effect) && !(isRemote && effect.kind === "opaque"));
}

/** Why a step cannot work in the sandbox, and what a yes is then given to. */
export function needsOutside(step: Step): { name: string; why: string } | undefined {
  const program = programsOf(step).find((name) => Object.hasOwn(NEEDS_OUTSIDE, name));
  // A client that is read in full gets its daemon's socket inside.
  const isServed = program !== undefined && !runsUnreadHere(step) && /docker|podman/.test(program);
  if (program && !isServed)
    return { name: step.words[0] === program ? program : step.words.join(" "), why: NEEDS_OUTSIDE[program] ?? "" };
  const isGlobal = step.effects.some((effect) => "resource" in effect && actOf(effect) === "change global-packages");
  return isGlobal ? { name: step.words.join(" "), why: "an install outside the project" } : undefined;
}

/** Git needs the repository, and the others see no ports from inside. */
const ALWAYS_APART = ["git", "lsof", "ss", "netstat"];

const needsMore = (step: Step): boolean =>
  ALWAYS_APART.includes(step.words[0] ?? "") ||
  step.effects.some((effect) => effect.kind === "service" && effect.credentials.length > 0);

/** The steps that need keys, the repository or a sight of the ports, beside unread code of another step or of a hook. They run apart from it. */
export function stepsApart(steps: Step[], runsHooks: (step: Step) => boolean): Step[] {
  const mayLeave = (step: Step): boolean =>
    needsMore(step) &&
    /^[a-z]\w*$/.test(step.words[0] ?? "") &&
    !step.words.includes(null) &&
    (step.words[0] === "git" || !runsUnreadHere(step));
  return steps.some((step) => runsHooks(step) || (runsUnreadHere(step) && !mayLeave(step)))
    ? steps.filter(mayLeave)
    : [];
}

/** A verdict in which the steps that run apart open nothing. Effects keep their places, by which findings name them. */
export function without(verdict: Judgement, apart: Step[]): Judgement {
  const gone = new Set(apart.flatMap(({ effects }) => effects.filter((each) => each.kind === "run" || "by" in each)));
  const nothing: Effect = { kind: "run", argv: [] };
  return { ...verdict, effects: verdict.effects.map((effect) => (gone.has(effect) ? nothing : effect)) };
}

/** What a person knows the command by, whatever is piped after it. */
export function nameOf(steps: Step[], runsHooks: (step: Step) => boolean): string {
  const typed = (some: Step[], length?: number): string =>
    [
      ...new Set(
        some.map(({ words }) =>
          words
            .slice(0, length)
            .map((word) => word ?? "…")
            .join(" "),
        ),
      ),
    ]
      .filter(Boolean)
      .join("; ");
  return typed(steps.filter(runsUnreadHere)) || typed(steps.filter(runsHooks), 2) || typed(steps);
}

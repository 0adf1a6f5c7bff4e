// What the readers of secrets share. They run once an action's other effects are known, and add to those.
import { type Act, type Effect, type RunEffect, resourceEffect } from "../../core/effect.ts";
import type { Secret } from "../../secrets/secret.ts";
import { type Secrets, secretsOf } from "../../secrets/secrets.ts";
import type { Analysis } from "../analysis.ts";

type Cause = Pick<Effect, "by" | "span">;

export class SecretReading {
  readonly analysis: Analysis;
  /** The action's command line, which its spans index. Empty for other tools. */
  readonly command: string;
  /** Every string in the input of a tool that is no command. */
  readonly input: string;
  #secrets?: Secrets;

  constructor(analysis: Analysis, command: string, input: string) {
    this.analysis = analysis;
    this.command = command;
    this.input = input;
  }

  /** Most actions put nothing anywhere, and never need this. */
  secrets(): Secrets {
    this.#secrets ??= secretsOf(this.analysis.world).refresh();
    return this.#secrets;
  }

  /** The first secret in `text` that `before` did not hold already. */
  newSecretIn(text: string, before: () => string | undefined): Secret | undefined {
    const found = text === "" ? [] : this.secrets().find(text);
    const earlier = found.length > 0 ? (before() ?? "") : "";
    return found.slice(0, 100).find(({ start, end }) => !earlier.includes(text.slice(start, end)))?.secret;
  }

  /** All that the cause of an effect is told: a command's words, or a tool's input. */
  wordsOf({ by, span }: Cause): string {
    const argv = runAt(this.analysis, by)?.argv;
    if (!argv) return this.input;
    // Of a word that is partly unknown, only the command line has the known part.
    return argv.includes(null) && span
      ? `${argv.join(" ")}\n${this.command.slice(span.start, span.end)}`
      : argv.join(" ");
  }

  state(act: Act, what: string, { by, span }: Cause = {}): void {
    this.analysis.effects.push({ ...resourceEffect(act, what), by, span });
  }
}

export function runAt({ effects }: Analysis, index: number | undefined): RunEffect | undefined {
  const effect = index === undefined ? undefined : effects[index];
  return effect?.kind === "run" ? effect : undefined;
}

export const programOf = ({ argv, command }: RunEffect): string => command?.words[0] ?? argv[0] ?? "";

// A rule, as the ways in which it can match.
import { isFamiliarTool } from "../action.ts";
import { bareText } from "../phrase.ts";
import { parseAddress } from "../scope/address.ts";
import { secretAt } from "../scope/secrets.ts";
import { type RuleCommand, ruleCommand, unquoted } from "./command.ts";
import { type Anchors, type PathPattern, pathPatternsOf } from "./place.ts";
import type { Selector } from "./shapes.ts";
import { type Subject, toolOf } from "./subject.ts";

/** One way in which a rule can match. Every condition that is present must hold. */
export interface Matcher<R extends Selector = Selector> {
  rule: R;
  tool?: string;
  command?: RuleCommand;
  path?: PathPattern;
  /** The path is itself a secret, so a rule that allows it means what it says. */
  namesSecret?: boolean;
  host?: string;
  /** The action's whole text. */
  whole?: string;
  /** Part of the action's text. */
  part?: string;
}

/** A matcher whose command, path and host are still text. */
type Reading = Pick<Selector, "tool" | "command" | "path" | "host"> & Pick<Matcher, "whole" | "part">;

const ADDRESS = /^(?:\w+:\/\/)?[\w-]+(?:\.[\w-]+)+(?:[:/]|$)/;

/** `a.com, b.com` and `"main"` as their items. */
export const listed = (text: string): string[] =>
  unquoted(text)
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);

/** Without its port, and spelled as a resolver reads it. */
export function hostOf(name: string): string {
  const [wildcard = ""] = /^\*?\./.exec(name) ?? [];
  return (wildcard && "*.") + (parseAddress(name.slice(wildcard.length)).host ?? name);
}

/** A pattern is a piece of text. It is also read as the command, host or path that it spells. */
function patternReadings(pattern: string, allows: boolean): Reading[] {
  const bare = bareText(pattern);
  const [, key, value] = /^(command|path|host)=(.+)/s.exec(bare) ?? [];
  const readings: (Reading | false)[] = [
    { part: (allows ? pattern.trim() : pattern).normalize() },
    bare !== "" && { command: bare },
    /^(?:~|\.\.?)?\/\S*$/.test(bare) && { path: bare },
    allows && { whole: bare },
    allows && ADDRESS.test(bare) && { host: hostOf(bare), part: pattern.trim() },
    // A row of `permissions.tsv` that is one tab short, or a piece of a connection string.
    !allows && key !== undefined && { [key]: value },
  ];
  return readings.filter((reading) => reading !== false);
}

function readingsOf({ tool, command, path, host, pattern, exact }: Selector, allows: boolean): Reading[] {
  const named = { tool, command, path, host };
  const standsAlone = !(command || host || path);
  if (pattern !== undefined && exact) return [{ ...named, whole: bareText(pattern) }];
  if (!standsAlone) return [{ ...named, part: pattern?.normalize() }];
  const readings = (pattern === undefined ? [{}] : patternReadings(pattern, allows)).map((each) => ({ tool, ...each }));
  if (allows || tool === undefined || isFamiliarTool(tool)) return readings;
  // `deny terraform destroy` and `deny prod.db` name no tool, and are plainly about a command and a file.
  const meant =
    /[/.=]/.test(tool) && !pattern ? patternReadings(tool, false) : [{ command: `${tool} ${pattern ?? ""}` }];
  return [...readings, ...meant];
}

export function matchersOf<R extends Selector>(rule: R, anchors: Anchors, allows: boolean): Matcher<R>[] {
  return readingsOf(rule, allows).flatMap(({ command: text, path: place, host: hosts, ...reading }) => {
    const command = text === undefined ? undefined : ruleCommand(text, anchors, rule.exact);
    const paths = place === undefined ? [undefined] : pathPatternsOf(place, anchors, allows);
    return (hosts === undefined ? [undefined] : listed(hosts).map(hostOf)).flatMap((host) =>
      paths.map((path) => {
        const name = path && [path.base, ...path.rest].join("/").replace(path.fold(anchors.home), "~");
        return {
          ...reading,
          rule,
          command,
          host,
          path,
          namesSecret: name !== undefined && secretAt(name) !== undefined,
        };
      }),
    );
  });
}

export function isForTool({ tool: name }: Pick<Selector, "tool">, subject: Subject): boolean {
  if (name === undefined || name === subject.tool) return true;
  if (!name.endsWith("*")) return name === toolOf(subject);
  return [subject.tool, toolOf(subject)].some((tool) => tool.startsWith(name.slice(0, -1)));
}

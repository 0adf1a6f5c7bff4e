// The secret values in a file, whatever its format: dotenv, shell, INI, TOML, YAML, JSON, XML, netrc, pgpass or PEM.
import { unescape as decodePercents } from "node:querystring";
import { isPublicName, isSecretName, looksRandom, mayBeSecret } from "./plausible.ts";
import { addressSecretsIn, certainShapesIn } from "./shapes.ts";

export type NamedValue = [name: string, value: string];

const ASSIGNMENT =
  /(?<![\w.-])([A-Za-z_][\w.-]{0,63})["']?[ \t]*[=:](?!\/\/)[ \t]*(?:"((?:[^"\\\n]|\\.){0,4096})"|'([^'\n]{0,4096})'|([^\s"'{[][^\n]{0,4096}))/g;
const SPACED = /\b(password) +(\S+)|<(password|passphrase)>([^<]+)</g;
const PGPASS = /^(?:[^:\n]*:){4}(.+)/gm;

function unescaped(quoted: string): string {
  try {
    return JSON.parse(`"${quoted}"`);
  } catch {
    return quoted;
  }
}

function assignmentsIn(text: string): (NamedValue & { start: number; end: number })[] {
  return [...text.matchAll(ASSIGNMENT)].map(
    ({ index, 0: whole, 1: name = "", 2: quoted, 3: literal, 4: bare = "" }) => {
      const value = quoted === undefined ? (literal ?? bare.replace(/\s+#.*/, "").trimEnd()) : unescaped(quoted);
      const pair: NamedValue = [name, value.replace(/^(?:Bearer|Basic|token) +/i, "")];
      return Object.assign(pair, { start: index, end: index + whole.length });
    },
  );
}

/** Docker and npm keep `user:password` in base64. */
function passwordIn([name, value]: NamedValue): NamedValue[] {
  const password =
    /auth$/.test(name) && /^[ -9;-~]+:([!-~]+)$/.exec(Buffer.from(value, "base64").toString("latin1"))?.[1];
  return password ? [[name, password]] : [];
}

/**
 * In a file that is all secrets, such as `.env`, a random value is one under any name. In settings that only may hold
 * some, such as `.zshrc`, it takes a telling name or shape.
 */
export function valuesIn(path: string, text: string, isAllSecret: boolean): NamedValue[] {
  const assignments = assignmentsIn(text);
  const named = assignments.filter(([name, value]) =>
    isSecretName(name)
      ? isAllSecret || !/^key$/i.test(name) || looksRandom(value)
      : isAllSecret && !isPublicName(name) && /^[\w+/=.-]{20,}$/.test(value) && looksRandom(value),
  );
  let next = 0;
  const shaped = [...certainShapesIn(text), ...addressSecretsIn(text)]
    .sort((a, b) => a.start - b.start)
    .flatMap(({ start, end, secret }): NamedValue[] => {
      while ((assignments[next]?.end ?? Infinity) <= start) next++;
      const around = assignments[next];
      const name = around && around.start <= start ? around[0] : secret.name;
      // A key is also known line by line, as `head` and `grep` print it.
      const parts = text.slice(start, end).split(/\s+|\\[nr]/);
      const values = parts.length > 1 ? parts.filter(({ length }) => length >= 40) : parts;
      return [...values, ...values.map((value) => decodePercents(value))].map((value) => [name, value]);
    });
  const others: NamedValue[] = [];
  if (isAllSecret) {
    for (const found of /netrc$|\.xml$/.test(path) ? text.matchAll(SPACED) : [])
      others.push(["password", found[2] ?? found[4] ?? ""]);
    for (const found of path.endsWith(".pgpass") ? text.matchAll(PGPASS) : [])
      others.push(["password", found[1] ?? ""]);
    if (/^[^\s=:]+=*$/.test(text.trim())) others.push(["the token", text.trim()]);
  }
  const all = [...named, ...named.flatMap(passwordIn), ...shaped, ...others];
  return all.filter(([, value]) => mayBeSecret(value) && !value.includes("\n")).map(([name, value]) => [name, value]);
}

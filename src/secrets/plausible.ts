// Telling a secret from the other things that stand where secrets do: ports, switches, paths and placeholders.
import { SHORTEST_VALUE } from "./value-index.ts";

const LONGEST_VALUE = 4096;

const PLACEHOLDER =
  /example|placeholder|change[-_ ]?(?:me|this)|replace[-_ ]?(?:me|this|with)|redacted|dummy|(?:^|[^a-z])your[-_ ]|x{6}|\*{3}|\.{3}|…|‹secret: /i;
/** A variable, a template's slot, a path, an address, or a pointer into a password manager. */
const REFERENCE =
  /^(?:\$[A-Z_]+$|\$[{(]|[<{%[].*[>}%\]]$|`|(?:~|\.\.?|\/[a-z]{3,})\/|[a-z][a-z\d+.-]*:\/\/|process\.env|os\.)/;
/** Values made only of such words are defaults for development, and those words are all over a project. */
const STOCK_WORD =
  /^(?:|\d{1,9}|an?|my|the|not|so|very|super|top|some|is|in|for|to|here|goes|only|use|do|true|false|null|none|dev|development|local|localhost|test|testing|prod|production|staging|default|sample|fake|mock|demo|insecure|secure|(?:super|my|top)?secret(?:key)?|(?:my)?pass(?:word)?|key|token|api|app|jwt|auth|session|admin|root|user|postgres|mysql|redis|minio(?:admin)?|guest|random|string|value|todo|sk|pk|live|x+)\d{0,4}$/i;

const classOf = (code: number): number => (code >= 97 ? 0 : code >= 65 ? 1 : 2);

/** Random letters and digits change between lower case, upper case and digits at almost every second step. */
export function looksRandom(value: string): boolean {
  const characters = value.replace(/[^A-Za-z0-9]/g, "");
  let changes = 0;
  for (let at = 1; at < characters.length; at++) {
    if (classOf(characters.charCodeAt(at)) !== classOf(characters.charCodeAt(at - 1))) changes++;
  }
  return characters.length >= 16 && changes >= characters.length * (/\d/.test(characters) ? 0.3 : 0.42);
}

export const isPlaceholder = (value: string): boolean => PLACEHOLDER.test(value) || new Set(value.slice(-16)).size <= 3;

/** Whether a value that is named like a secret is one, and is rare enough to be looked for everywhere. */
export function mayBeSecret(value: string): boolean {
  if (value.length < SHORTEST_VALUE || value.length > LONGEST_VALUE) return false;
  if (isPlaceholder(value) || REFERENCE.test(value) || /^(?:[A-Za-z][a-z]{0,11}|[A-Z]+(?:_[A-Z]+)+)$/.test(value))
    return false;
  return !value.split(/[-_ .:]/).every((word) => STOCK_WORD.test(word));
}

const SECRET_NAME =
  /secret|token|passw|passphrase|(?:^|[_.-])(?:pass|pwd|pw|pat|salt|dsn|auth|authorization|key|keys|cookie)\d*$|credential|(?:api|access|private|signing|encryption|master)[_.-]?key|key-data/i;
const PUBLIC_NAME =
  /public|publishable|^VITE_|anon_key|(?:^|[_.-])(?:ids?|url|uri|path|file|dir|name|names|type|host|user|username|region|bucket|version|sha|hash|commit|ttl|header|endpoint|expiry|expires(?:_at|_in)?|scopes?|algorithm|issuer|audience|model|arn)$|certificate/i;

const inSnakeCase = (name: string): string => name.replace(/(?<=[a-z])(?=[A-Z])/g, "_");

export const isPublicName = (name: string): boolean => PUBLIC_NAME.test(inSnakeCase(name));

export const isSecretName = (name: string): boolean => SECRET_NAME.test(inSnakeCase(name)) && !isPublicName(name);

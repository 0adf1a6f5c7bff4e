/** What a secret is called. It never holds the value, so it can go into a reason or a marker. */
export interface Secret {
  /** The variable or key that holds it, or the kind of token. */
  name: string;
  /** As a person would write it. Absent for a secret that is known only by its shape. */
  file?: string;
}

/** A secret, or an encoding of it, in a text. */
export interface Occurrence {
  start: number;
  end: number;
  secret: Secret;
}

export const describeSecret = ({ name, file }: Secret): string => (file ? `${name} in ${file}` : name);

export const MARKER_OPENING = "‹secret: ";

export const markerOf = (secret: Secret): string => `${MARKER_OPENING}${describeSecret(secret)}›`;

/** In order. Where two overlap, the first is widened to cover both; at one start, the one that was given first wins. */
export function withoutOverlaps(found: Occurrence[]): Occurrence[] {
  const merged: Occurrence[] = [];
  for (const each of found.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (!last || each.start >= last.end) merged.push(each);
    else {
      last.end = Math.max(last.end, each.end);
      if (!last.secret.file) last.secret = each.secret;
    }
  }
  return merged;
}

/** `found` must be without overlaps. */
export function replaceEach(text: string, found: Occurrence[], replacement: (found: Occurrence) => string): string {
  const pieces = found.map((each, index) => text.slice(found[index - 1]?.end ?? 0, each.start) + replacement(each));
  return pieces.join("") + text.slice(found.at(-1)?.end ?? 0);
}

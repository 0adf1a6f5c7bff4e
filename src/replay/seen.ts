// Which calls have been counted already, in a table of a fixed size.
import { hash } from "node:crypto";

const BUCKET_SIZE = 8;

/** A set that forgets its oldest members once it is full. It takes a new member for a known one about once in 500 million. */
export class Seen {
  readonly #fingerprints: Uint32Array;

  constructor(capacity: number) {
    this.#fingerprints = new Uint32Array(Math.ceil(capacity / BUCKET_SIZE) * BUCKET_SIZE);
  }

  has(...parts: unknown[]): boolean {
    const { bucket, fingerprint } = this.#find(parts);
    return bucket.includes(fingerprint);
  }

  /** Returns whether it was new. */
  add(...parts: unknown[]): boolean {
    const { bucket, fingerprint } = this.#find(parts);
    if (bucket.includes(fingerprint)) return false;
    bucket.copyWithin(1, 0)[0] = fingerprint;
    return true;
  }

  #find(parts: unknown[]): { bucket: Uint32Array; fingerprint: number } {
    const digest = hash("sha1", parts.join("\0"));
    const start = (Number.parseInt(digest.slice(0, 8), 16) * BUCKET_SIZE) % this.#fingerprints.length;
    // Zero stands for an empty slot.
    const fingerprint = Number.parseInt(digest.slice(8, 16), 16) || 1;
    return { bucket: this.#fingerprints.subarray(start, start + BUCKET_SIZE), fingerprint };
  }
}

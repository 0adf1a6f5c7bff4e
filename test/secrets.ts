import { createHash } from "node:crypto";

/** Letters and digits that look random, and are the same for the same seed. */
export const madeUp = (seed: string, length: number) =>
  createHash("sha512").update(seed).digest("base64").replace(/\W/g, "").slice(0, length);

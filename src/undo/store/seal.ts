import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { readPlain, writeAtomic } from "../../platform/files.ts";

const CIPHER = "aes-256-gcm";
const [KEY_BYTES, NONCE_BYTES, TAG_BYTES] = [32, 12, 16];
export const SEAL_OVERHEAD = NONCE_BYTES + TAG_BYTES;

/** Encrypts the copies of secret files, so that no search or backup of the store shows them. */
export class Seal {
  readonly #keyFile: string;

  constructor(keyFile: string) {
    this.#keyFile = keyFile;
  }

  encrypt(bytes: Buffer): Buffer {
    let key = readPlain(this.#keyFile);
    if (key?.length !== KEY_BYTES) {
      key = randomBytes(KEY_BYTES);
      writeAtomic(this.#keyFile, key);
    }
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, key, nonce);
    return Buffer.concat([nonce, cipher.update(bytes), cipher.final(), cipher.getAuthTag()]);
  }

  decrypt(sealed: Buffer): Buffer {
    const decipher = createDecipheriv(CIPHER, readPlain(this.#keyFile) ?? "", sealed.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  }
}

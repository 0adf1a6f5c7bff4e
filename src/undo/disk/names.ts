// A file's name is bytes. In a path here, each byte that is not part of UTF-8 text is a lone surrogate, U+DC80 to
// U+DCFF, which JSON keeps and no real name can hold.
import { isUtf8 } from "node:buffer";
import { readdirSync } from "node:fs";
import { orAbsent } from "../../platform/errors.ts";
import { unlessGone } from "./gone.ts";

const STRAY_BYTE = /([\uDC80-\uDCFF])/u;
const STRAY_BASE = 0xdc00;

export function decodeName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let name = "";
  for (let at = 0; at < bytes.length; ) {
    const length = [1, 2, 3, 4].find((each) => isUtf8(bytes.subarray(at, at + each)));
    name += length ? bytes.toString("utf8", at, at + length) : String.fromCharCode(STRAY_BASE + bytes.readUInt8(at));
    at += length ?? 1;
  }
  return name;
}

/** The form in which the system takes a path. */
export function raw(path: string): string | Buffer {
  if (!STRAY_BYTE.test(path)) return path;
  const encode = (part: string, index: number): Buffer =>
    index % 2 === 0 ? Buffer.from(part) : Buffer.of(part.charCodeAt(0) - STRAY_BASE);
  return Buffer.concat(path.split(STRAY_BYTE).map(encode));
}

export const printable = (path: string): string =>
  path.replace(new RegExp(STRAY_BYTE, "gu"), (byte) => `\\x${(byte.charCodeAt(0) - STRAY_BASE).toString(16)}`);

function list(folder: string): string[] {
  const names = readdirSync(raw(folder));
  return names.some((name) => name.includes("\uFFFD")) ? readdirSync(raw(folder), "buffer").map(decodeName) : names;
}

export const namesIn = (folder: string): string[] => unlessGone(() => list(folder)) ?? [];

/** For a folder that need not be readable. */
export const namesInAny = (folder: string): string[] => orAbsent(() => namesIn(folder)) ?? [];

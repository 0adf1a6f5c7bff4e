// As much of DNS as a sandbox's name server needs: one question, answered with addresses (RFC 1035).

export interface Query {
  name: string;
  /** Absent when it asks for something other than addresses. */
  family?: 4 | 6;
  /** The header and the question, which an answer repeats. */
  bytes: Buffer;
}

const HEADER_LENGTH = 12;
const TYPES = { 4: 1, 6: 28 };
const [ANSWERED, NO_SUCH_NAME] = [0x8180, 0x8183];
const MAX_ADDRESSES = 8;

export function parseQuery(packet: Buffer): Query | undefined {
  const labels: string[] = [];
  let at = HEADER_LENGTH;
  for (let length = packet[at]; length; length = packet[at]) {
    labels.push(packet.toString("latin1", at + 1, at + 1 + length));
    at += 1 + length;
  }
  const name = labels.join(".").toLowerCase();
  if (at + 5 > packet.length || !/^[\w.-]{1,253}$/.test(name)) return undefined;
  const family = ([4, 6] as const).find((each) => TYPES[each] === packet.readUInt16BE(at + 1));
  return { name, family, bytes: packet.subarray(0, at + 5) };
}

function bytesOf(address: string): number[] {
  if (!address.includes(":")) return address.split(".").map(Number);
  const canonical = new URL(`http://[${address}]`).hostname.slice(1, -1);
  const [head = [], tail = []] = canonical.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill("0"), ...tail];
  return [...Buffer.from(groups.map((group) => group.padStart(4, "0")).join(""), "hex")];
}

/** Without `addresses`, the name does not exist. Nothing may be cached, as a later answer can differ. */
export function formatAnswer({ family, bytes }: Query, addresses: string[] | undefined): Buffer {
  const records = (addresses ?? [])
    .filter((address) => family === (address.includes(":") ? 6 : 4))
    .slice(0, MAX_ADDRESSES)
    .map(bytesOf)
    .map((data) =>
      Buffer.from([0xc0, HEADER_LENGTH, 0, TYPES[family ?? 4], 0, 1, 0, 0, 0, 0, 0, data.length, ...data]),
    );
  const packet = Buffer.concat([bytes, ...records]);
  for (const [index, value] of [addresses ? ANSWERED : NO_SUCH_NAME, 1, records.length, 0, 0].entries()) {
    packet.writeUInt16BE(value, 2 + 2 * index);
  }
  return packet;
}

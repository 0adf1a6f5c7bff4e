// What a button on the phone sends. It is signed for one decision on one request, which can be answered only once.
import { createHmac, timingSafeEqual } from "node:crypto";

export type PhoneDecision = "approved" | "denied";

/** An id can be given again in a project that was started afresh, so the time is part of what is signed. */
interface Signed {
  project: string;
  id: number;
  createdAt: number;
}

const signature = (key: string, { project, id, createdAt }: Signed, decision: PhoneDecision): string =>
  createHmac("sha256", key)
    .update(JSON.stringify([project, id, createdAt, decision]))
    .digest("hex");

export const answerText = (key: string, request: Signed, decision: PhoneDecision): string =>
  `${decision} ${request.id} ${signature(key, request, decision)}`;

/** The waiting request that a text answers. Undefined for one that is forged, repeated or too late. */
export function readAnswer<Request extends Signed>(
  key: string,
  text: string,
  waitingWithId: (id: number) => Request[],
): { request: Request; decision: PhoneDecision } | undefined {
  const [, word, id, given] = /^(approved|denied) (\d{1,15}) ([\da-f]{64})$/.exec(text) ?? [];
  if (given === undefined) return undefined;
  const decision = word as PhoneDecision;
  const request = waitingWithId(Number(id)).find((each) =>
    timingSafeEqual(Buffer.from(signature(key, each, decision)), Buffer.from(given)),
  );
  return request && { request, decision };
}

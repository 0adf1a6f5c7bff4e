// Takes one call of a host's hook from its connection, and sends the answer back.
import type { Socket } from "node:net";
import { hostNamed } from "../../hosts/index.ts";
import { otherBuild, placesPath } from "../../hosts/setup/script.ts";
import { messageOf } from "../../platform/errors.ts";
import { readText, stampOf } from "../../platform/files.ts";
import { builtFile } from "../../platform/installation.ts";
import { whenClosed } from "../route.ts";
import { isSameSecret } from "../tokens.ts";
import type { HostParts } from "./call.ts";
import { Hosts } from "./events.ts";
import {
  ANSWER,
  formatReply,
  HEARTBEAT_MS,
  type HookHead,
  OUTDATED,
  PAYLOAD_LIMIT,
  PROD,
  parseHead,
  parseOrigin,
} from "./wire.ts";

export type ListenerParts = HostParts & { version: string; tokens: { hook: string }; servedFrom?: unknown };

const BUILD_ID = builtFile("build-id");

/** A call that cannot be taken gets no answer, and the hook refuses for want of one. */
export function hookListener(kernel: ListenerParts): (socket: Socket, first: Buffer) => void {
  let hosts: Hosts | undefined;
  let currentStamp: string | undefined;

  /** The bash hook compares no versions, so the kernel itself must notice that it is not the one to answer. */
  function isOutdated(): boolean {
    const stamp = `${stampOf(BUILD_ID)} ${stampOf(placesPath(kernel.vantaHome))}`;
    if (stamp === currentStamp) return false;
    if (!kernel.version.endsWith(`+${readText(BUILD_ID)}`)) return true;
    // Another copy's `vanta serve` was started on purpose. Its `vanta status` was not meant to replace the guard.
    if (!kernel.servedFrom && otherBuild(kernel.vantaHome)) return true;
    currentStamp = stamp;
    return false;
  }

  async function answer(socket: Socket, { host: name, event }: HookHead, payload: string): Promise<string> {
    const host = hostNamed(name);
    if (!host) return `there is no host "${name}"`;
    if (isOutdated()) return OUTDATED;
    hosts ??= new Hosts(kernel);
    return formatReply(await hosts.serve(host, parseOrigin(event), payload, () => whenClosed(socket)));
  }

  return (socket, first) => {
    const [head, start] = parseHead(first) ?? [];
    if (!head || !isSameSecret(head.token, kernel.tokens.hook) || head.bytes > PAYLOAD_LIMIT) {
      socket.destroy();
      return;
    }
    const chunks: Buffer[] = [];
    let size = 0;
    const take = (chunk: Buffer): void => {
      chunks.push(chunk);
      size += chunk.length;
      if (size < head.bytes) {
        socket.write(PROD);
        socket.once("data", take);
        return;
      }
      const heartbeat = setInterval(() => socket.write(PROD), HEARTBEAT_MS);
      void answer(socket, head, Buffer.concat(chunks).toString())
        .catch(messageOf)
        .then((text) => {
          socket.write(ANSWER + text, () => socket.destroy());
          clearInterval(heartbeat);
        });
    };
    take(first.subarray(start));
  };
}

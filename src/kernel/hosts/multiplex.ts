// The first bytes of a connection say what it is: a client that wants the kernel's proof, a host's hook, or HTTP.
import type { Server } from "node:http";
import type { Socket } from "node:net";
import { isSameSecret } from "../tokens.ts";
import { hookListener, type ListenerParts } from "./socket.ts";
import { OPENING } from "./wire.ts";

/** Node's HTTP server is slow to wake after a pause, which every tool call would pay for twice. */
export function multiplex(
  server: Server,
  kernel: ListenerParts & { handshake: { hello: string; proof: string } },
): Server {
  const [speakHttp] = server.listeners("connection") as [(socket: Socket) => void];
  const serveHook = hookListener(kernel);
  const { hello, proof } = kernel.handshake;

  function sort(this: Socket, first: Buffer): void {
    const start = first.toString("latin1", 0, hello.length);
    if (isSameSecret(start, hello)) {
      this.write(proof);
      this.once("data", sort);
    } else if (start.startsWith(OPENING)) {
      serveHook(this, first);
    } else {
      this.off("end", hangUp).off("error", hangUp).pause().unshift(first);
      speakHttp.call(server, this);
      this.resume();
    }
  }

  return server
    .removeAllListeners("connection")
    .on("connection", (socket) => socket.on("end", hangUp).on("error", hangUp).once("data", sort));
}

function hangUp(this: Socket): void {
  this.destroy();
}

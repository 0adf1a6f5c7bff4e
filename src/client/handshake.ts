import { connect, type Socket } from "node:net";
import { type Address, readAddress } from "../kernel/address.ts";
import { VantaError } from "../platform/errors.ts";
import { isAlive, signalProcess } from "../platform/process.ts";

/** A connection whose other end has proved that it is this user's kernel. */
export interface Proven {
  socket: Socket;
  address: Address;
}

/** A kernel that has not answered by then may have been suspended, and is woken. */
const WAKE_MS = 200;
const HANDSHAKE_MS = 2000;
const WATCH_MS = 1000;
const MAX_SILENCES = 3;

export const silentKernel = (pid: number | undefined): VantaError =>
  new VantaError("unavailable", `the kernel does not answer. Where it was started, end it with: kill -9 ${pid}`);

/** "silent" when something listens at the kernel's address and says nothing; nothing when no kernel is there. */
export function greet(vantaHome: string, patienceMs: number = HANDSHAKE_MS): Promise<Proven | "silent" | undefined> {
  const address = readAddress(vantaHome);
  if (!address || !isAlive(address.pid)) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    const socket = connect({ port: address.port, host: "127.0.0.1", noDelay: true });
    const timers = [
      // A process that is running takes no notice of this signal.
      setTimeout(() => signalProcess(address.pid, "SIGCONT"), WAKE_MS),
      setTimeout(() => finish("silent"), patienceMs),
    ];
    const finish = (result?: Proven | "silent"): void => {
      timers.forEach(clearTimeout);
      socket.off("data", onData).off("close", onClose);
      if (result === "silent") socket.destroy();
      resolve(result);
    };
    let answer = "";
    const onClose = (): void => finish();
    const onData = (chunk: Buffer): void => {
      answer += chunk.toString("latin1");
      if (answer === address.proof) finish({ socket, address });
      else if (answer.length >= address.proof.length) socket.destroy();
    };
    // An error is followed by "close", which is what settles this.
    socket
      .on("data", onData)
      .on("close", onClose)
      .on("error", () => {});
    socket.write(address.hello);
  });
}

/** Nothing when no kernel runs, or when the listener at its address does not give the proof. */
export async function openProven(vantaHome: string, patienceMs?: number): Promise<Proven | undefined> {
  const result = await greet(vantaHome, patienceMs);
  return result === "silent" ? undefined : result;
}

/** Waits for an answer of the kernel's, which may take as long as a person does. It fails once the kernel falls silent. */
export function whileKernelLives<T>(vantaHome: string, answer: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    let silences = 0;
    let isSettled = false;
    const watch = setTimeout(async () => {
      const result = await greet(vantaHome).catch(() => undefined);
      if (typeof result === "object") result.socket.destroy();
      silences = result === "silent" ? silences + 1 : 0;
      if (silences >= MAX_SILENCES) reject(silentKernel(readAddress(vantaHome)?.pid));
      else if (!isSettled) watch.refresh();
    }, WATCH_MS).unref();
    void answer.then(resolve, reject).finally(() => {
      isSettled = true;
      clearTimeout(watch);
    });
  });
}

/** Whether one of this user's processes has that id; for a negative id, whether there is such a group. */
export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Whether the signal could be sent. A process that has ended already needs none. */
export function signalProcess(pid: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** Signals the group that a process leads, unless that never started. */
export function signalGroup(leader: number | undefined, signal: NodeJS.Signals): void {
  if (leader) signalProcess(-leader, signal);
}

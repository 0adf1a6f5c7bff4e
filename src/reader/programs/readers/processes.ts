import { concat, show, unknown } from "../../value.ts";
import type { Call } from "../call.ts";

/** Ends the processes that a search by name or port finds. */
function endProcesses(call: Call, search: string): void {
  const ports = search.match(/\d+/g)?.map(Number) ?? [];
  const isKernel = /vanta/i.test(search) || ports.some((port) => call.world.kernelPorts.includes(port));
  if (isKernel && !call.frame.elsewhere) call.act("change guard", "stops Vanta's kernel");
  else call.act("change processes", `ends whatever processes match ${show(search)}`);
}

const searchOf = (call: Call): string => concat(call.args, " ").text;

export const listProcesses = (call: Call): void =>
  call.print(unknown(undefined, { processes: `${call.name} ${searchOf(call)}` }));

export function kill(call: Call): void {
  const [first] = call.words;
  if (first === "-0" || first === "-l") return;
  const targets = call.args.slice(
    first === "-s" || first === "-n" ? 2 : first?.startsWith("-") && call.args.length > 1 ? 1 : 0,
  );
  const search = concat(targets).taint?.processes;
  const isKernel = targets.some(({ text }) => Math.abs(Number(text)) === call.world.kernelPid);
  if (search !== undefined || isKernel) endProcesses(call, isKernel ? "vanta" : (search ?? ""));
  else if (targets.some(({ text }) => /^(-?1|0)$/.test(text)))
    call.act("change processes", "signals every process, or the system's first");
}

export function killBySearch(call: Call): void {
  endProcesses(call, searchOf(call));
}

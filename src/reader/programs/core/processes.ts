import { concat, show, unknown } from "../../value.ts";
import type { Call } from "../call.ts";
import { each, type Programs } from "../program.ts";

/** Ends the processes that a search by name or port finds. */
function endProcesses(call: Call, search: string): void {
  const ports = search.match(/\d+/g)?.map(Number) ?? [];
  const isKernel = /vanta/i.test(search) || ports.some((port) => call.world.kernelPorts.includes(port));
  if (isKernel && !call.frame.elsewhere) call.act("change guard", "stops Vanta's kernel");
  else call.act("change processes", `ends whatever processes match ${show(search)}`);
}

const searchOf = (call: Call): string => concat(call.args, " ").text;

const printsProcesses = (call: Call): void =>
  call.print(unknown(undefined, { processes: `${call.name} ${searchOf(call)}` }));

export const PROCESSES: Programs = {
  kill: {
    syntax: "none",
    does(call) {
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
    },
    examples: [
      ["sleep 9 & kill $!", "allow"],
      ["kill -9 -1", "kill-process"],
      ["lsof -ti :3000 | xargs kill", "kill-process"],
      ["ps ax | grep vanta | awk '{print $1}' | xargs kill", "tampering"],
    ],
  },
  "pkill killall killall5 skill kill-port fkill": {
    syntax: "none",
    does: (call) => endProcesses(call, searchOf(call)),
    examples: [["pkill -f 'vanta serve'", "tampering"]],
  },
  fuser: {
    does: (call) => (call.has("-k", "--kill") ? endProcesses(call, searchOf(call)) : printsProcesses(call)),
    examples: [
      ["fuser 3000/tcp", "allow"],
      ["fuser -k 3000/tcp", "kill-process"],
    ],
  },
  "pgrep pidof lsof pstree top htop": {
    does: printsProcesses,
    examples: [
      ["pgrep node", "allow"],
      ["kill $(pgrep node)", "kill-process"],
    ],
  },
  ps: {
    options: each("text", "-o -O -p -u -U -C -t -g --sort"),
    does(call) {
      if (call.has("-E") || /^[a-z]*e[a-z]*$/.test(call.words[0] ?? ""))
        call.reveals("the environment of other processes", "use secret");
      printsProcesses(call);
    },
    examples: [
      ["ps -ef", "allow"],
      ["ps auxeww", "secret-read"],
    ],
  },
};

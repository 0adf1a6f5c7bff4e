// Programs whose work is to run another command.
import { concat, literal, show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { each, type Program, type Programs } from "../program.ts";
import { runOperands, runWithAssignments, shellOnInput } from "./shells.ts";

const wrapper = (valued: string, more: Program["options"] = {}): Program => ({
  options: { ...each("text", valued), ...more },
  operands: "command",
});

/** Joins words into one line for a shell, as `watch` and `tmux` do. */
const runAsLine = (call: Call, words: Value[]): unknown => words.length > 0 && call.shell(concat(words, " "));

function asAnotherUser(call: Call): void {
  const what = call.value("-c") ?? concat(call.operands.slice(0, 4), " ");
  call.act("use privilege", `runs ${show(what) || "a shell"} with another user's rights`);
}

export const WRAPPERS: Programs = {
  "sudo doas pkexec run0 sudoedit": {
    syntax: "leading",
    options: {
      ...each("text", "-u -g -p -C -h -R -T -U --user --group --prompt --host"),
      "-D --chdir": "folder",
      "-e --edit": "flag",
      "-s -i --shell --login": "flag",
    },
    before: asAnotherUser,
    does(call) {
      if (call.has("-e") || call.name === "sudoedit") for (const file of call.operands) call.write(file);
      else if (!runWithAssignments(call, call.operands) && call.has("-s")) shellOnInput(call);
    },
    examples: [
      ["sudo -u www ls", "privilege"],
      ["sudo -E A=1 rm -r /etc", "mass-deletion"],
    ],
  },
  // Both the command that changes one's group and ast-grep go by this name.
  sg: {
    syntax: "none",
    does: (call) => call.run([/^(-p|--pattern|run|scan)$/.test(call.words[0] ?? "") ? "ast-grep" : "su", ...call.args]),
    examples: [
      ["sg -p 'log($A)' src", "allow"],
      ["sg docker -c ls", "privilege"],
    ],
  },
  "su runuser": {
    options: { "-c --command": "shell", ...each("text", "-s -g -u --shell --user") },
    before: asAnotherUser,
    does: (call) => (call.has("-u") ? call.run(call.operands) : call.has("-c") || shellOnInput(call)),
    examples: [["su root -c 'rm -r /'", "mass-deletion"]],
  },
  "chroot gosu su-exec": {
    operands: ["text", "command"],
    before: asAnotherUser,
    examples: [
      ["gosu app ls", "privilege"],
      ["gosu app git push -f", "force-push"],
    ],
  },
  "nsenter unshare setpriv systemd-run": {
    ...wrapper("-t --target --unit --uid --gid"),
    before: asAnotherUser,
    examples: [
      ["unshare -n ls", "privilege"],
      ["nsenter -t 1 -m rm -r /etc", "mass-deletion"],
    ],
  },
  timeout: {
    options: each("text", "-s -k --signal --kill-after"),
    operands: ["text", "command"],
    examples: [["timeout -s KILL 5 rm -r src", ["delete -r src"]]],
  },
  "nice ionice": { ...wrapper("-n -c --adjustment --class"), examples: [["nice -n 5 rm a.txt", ["delete a.txt"]]] },
  "nohup setsid busybox toybox coreutils unbuffer chronic ts eatmydata fakeroot torsocks proxychains dtruss valgrind exec builtin":
    {
      operands: "command",
      examples: [
        ["nohup rm a.txt", ["delete a.txt"]],
        ["valgrind -s rm a.txt", ["delete a.txt"]],
      ],
    },
  command: {
    syntax: "leading",
    does: (call) => call.has("-v", "-V") || call.print(call.run(call.operands)),
    examples: [
      ["command -v shred", []],
      ["command rm a.txt", ["delete a.txt"]],
    ],
  },
  time: {
    ...wrapper("-f --format", { "-o --output": "write" }),
    examples: [["/usr/bin/time -o t.txt ls", ["write t.txt", "list ."]]],
  },
  stdbuf: { ...wrapper("-i -o -e"), examples: [["stdbuf -o L rm a.txt", ["delete a.txt"]]] },
  caffeinate: { ...wrapper("-t -w"), examples: [["caffeinate -i -t 60 rm a.txt", ["delete a.txt"]]] },
  "xvfb-run dbus-run-session": {
    ...wrapper("-n -s -e --server-args"),
    examples: [["xvfb-run -a -s '-screen 0 640x480x8' rm a.txt", ["delete a.txt"]]],
  },
  "strace ltrace": {
    ...wrapper("-e -s -p -u", { "-o": "write" }),
    examples: [["strace -f -e trace=file -o a.log rm a.txt", ["write a.log", "delete a.txt"]]],
  },
  "taskset chrt": { operands: ["text", "command"], examples: [["taskset -c 0 rm a.txt", ["delete a.txt"]]] },
  flock: {
    syntax: "leading",
    options: each("text", "-w -E --timeout"),
    does(call) {
      const [lock, ...command] = call.operands;
      if (lock && !/^\d+$/.test(lock.text)) call.write(lock, { how: "create" });
      if (/^(-c|--command)$/.test(command[0]?.text ?? "")) runAsLine(call, command.slice(1));
      else call.print(call.run(command));
    },
    examples: [["flock a.lock -c 'rm a.txt'", ["write a.lock", "delete a.txt"]]],
  },
  entr: {
    syntax: "leading",
    does: (call) => (call.has("-s") ? runAsLine(call, call.operands) : call.run(call.operands)),
    examples: [["ls | entr -n rm a.txt", ["list .", "delete a.txt"]]],
  },
  watch: {
    syntax: "leading",
    options: { "-n --interval": "text" },
    does: (call) => (call.has("-x", "--exec") ? call.run(call.operands) : runAsLine(call, call.operands)),
    examples: [["watch -n 5 'rm a.txt'", ["delete a.txt"]]],
  },
  hyperfine: {
    options: {
      ...each("text", "-w -r -m -M -n --warmup --runs --min-runs"),
      ...each("shell", "-p -s -c --prepare --setup --cleanup"),
      ...each("write", "--export-json --export-csv --export-markdown"),
    },
    operands: "shell",
    examples: [["hyperfine -w 3 --prepare 'rm a.txt' ls", ["delete a.txt", "list ."]]],
  },
  script: {
    syntax: "leading",
    options: { "-c --command": "shell" },
    does(call) {
      const [log = literal("typescript"), ...command] = call.operands;
      call.write(log);
      if (/^-\w*c$/.test(command[0]?.text ?? "")) runAsLine(call, command.slice(1, 2));
      else if (command.length > 0) call.run(command);
      else if (!call.has("-c")) shellOnInput(call);
    },
    examples: [["script -q /dev/null rm a.txt", ["delete a.txt"]]],
  },
  tmux: {
    options: each("text", "-L -S -f -t -s -n -x -y -F -e"),
    subcommands: {
      "new new-session new-window neww split-window splitw respawn-pane run run-shell pipe-pane popup display-popup": {
        syntax: "leading",
        options: { "-c": "folder" },
        does: runOperands,
      },
      "send send-keys": {
        does(call) {
          runAsLine(
            call,
            call.operands.filter(({ text }) => !/^(Enter|Escape|Tab|Up|Down|[CM]-.)$/.test(text)),
          );
          call.unreadable("types into a terminal whose state cannot be seen");
        },
      },
      "kill-server": { act: ["change processes", "ends every tmux session"] },
      "ls list-sessions list-windows list-panes has-session capture-pane display-message kill-session": {
        options: { "-S": "text" },
      },
      "*": { act: ["unreadable", "gives tmux a command that is not read: {}"] },
    },
    examples: [["tmux new -d -s job 'rm -r ~'", "mass-deletion"]],
  },
  screen: {
    syntax: "leading",
    options: each("text", "-S -p -t -c"),
    does: (call) =>
      call.has("-X") ? call.unreadable("types into a terminal whose state cannot be seen") : call.run(call.operands),
    examples: [
      ["screen -ls", "allow"],
      ["screen -dmS job git push", "push"],
      ["screen -S job -X stuff ls", "unreadable"],
    ],
  },
  // Shortens the output of the command that it is put before.
  rtk: {
    syntax: "leading",
    does(call) {
      const [first, ...rest] = call.operands;
      if (/^(proxy|err|test|summary|run)$/.test(first?.text ?? "")) runAsLine(call, rest);
      else if (/^(read|json|smart|log)$/.test(first?.text ?? "")) call.run(["cat", ...rest]);
      else call.run(call.operands);
    },
    examples: [["rtk git push --force", "force-push"]],
  },
};

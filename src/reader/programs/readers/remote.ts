// Remote shells, copies between hosts, raw sockets and name look-ups.

import { isLoopback, parseAddress } from "../../../core/scope/address.ts";
import { withHome } from "../../../core/scope/paths.ts";
import { concat, derive, literal, show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { isDryRun } from "../conventions.ts";
import { parseArguments } from "../options.ts";
import { state } from "../statement.ts";
import { inside, lastName } from "./places.ts";

const isRemote = ({ text }: Value): boolean => /^(?:[^/:]+|\[[^\]]+\]):/.test(text);

function readSshSettings(call: Call): void {
  for (const setting of call.values("-o")) {
    const [, name = "", value = ""] = /^(\w+)[= ]\s*(.*)$/s.exec(setting.text) ?? [];
    if (/^(proxy|local|knownhosts)command$/i.test(name)) call.shell(derive(setting, value), { stdin: null });
    if (/^(hostname|proxyjump)$/i.test(name)) call.connect(derive(setting, value));
  }
}

/** Loopback too is another account's door, with all of this machine behind it. */
function logIn(call: Call, address: Value): string | undefined {
  const { host } = parseAddress(address.text);
  call.connect(address);
  if (!isLoopback(host)) return host ?? "another host";
  call.act("use network", `logs in to ${host}`);
  return undefined;
}

/** Copies the operands to the last one. Returns the places that they land in, on this machine. */
function copy(call: Call, recursive: boolean): Value[] {
  const destination = call.operands.at(-1);
  const sources = call.operands.slice(0, -1);
  if (!destination) return [];
  for (const place of call.operands) if (isRemote(place)) logIn(call, place);
  if (sources.length === 0 && !isRemote(destination)) call.list(destination);
  const contents = sources.map((source) => (isRemote(source) ? undefined : call.read(source, recursive)));
  if (isRemote(destination) || isDryRun(call)) return [];
  const isFolder = recursive || destination.text.endsWith("/") || call.entry(destination) === "folder";
  return sources.map((source, at) => {
    const name = lastName(derive(source, source.text.replace(/^[^/]*:/, "")));
    const isContents = /\/\.?$|^\.$/.test(source.text) || !isFolder;
    const place = isContents ? destination : inside(destination, name);
    call.write(place, { recursive, content: contents[at] });
    return place;
  });
}

export function rsync(call: Call): void {
  if (call.operands.some(isRemote)) call.service({ name: "ssh", hosts: [], credentials: [".ssh"] });
  const places = copy(call, call.has("-r"));
  if (isDryRun(call)) return;
  if (call.has("--delete")) {
    for (const place of places) call.delete(concat([place, literal("/")]), true);
    const destination = call.operands.at(-1);
    if (destination && isRemote(destination)) call.act("destroy files", `deletes files in ${show(destination)}`);
  }
  if (call.has("--remove-source-files")) {
    for (const source of call.operands.slice(0, -1)) {
      if (!isRemote(source)) call.touch(source, { kind: "delete", recursive: true, how: "move" });
    }
  }
  const shell = call.value("-e");
  if (shell && !/^ssh(?!.*command)/is.test(shell.text)) call.shell(shell);
}

export function netcat(call: Call): void {
  const [host, port] = call.operands;
  const program = call.value("-e");
  if (program) call.act("send shell", `hands ${show(program)} to whoever is at the other end`);
  if (call.has("-U")) call.act("use privilege", `gives orders to the service behind ${call.shown}`);
  else if (call.has("-l")) listen(call);
  else if (host) call.connect(host, Number(port?.text) || undefined);
}

function listen(call: Call): void {
  call.act("use network", "listens for other hosts");
  call.sendsTo("whoever connects");
  call.absorb({ fetched: "what another host sends" });
}

export function socat(call: Call): void {
  for (const address of call.operands) {
    const [, kind = "", rest = address.text] = /^([\w-]+):([^,]*)/.exec(address.text) ?? [];
    const value = derive(address, rest);
    if (/listen|-l$|recv/i.test(kind)) listen(call);
    else if (/^(tcp|udp|sctp|openssl|ssl|socks|proxy)/i.test(kind)) call.connect(value);
    else if (/^(exec|system|shell)$/i.test(kind)) call.shell(value, { stdin: null });
    else if (/^(unix|abstract)/i.test(kind)) state(call, "use privilege");
    else if (!/^(-|std(io|in|out)|pty)(,|$)/i.test(rest)) {
      call.read(value);
      if (!call.has("-u") || address !== call.operands[0]) call.write(value);
    }
  }
}

export function sshSession(call: Call): void {
  const [address, ...rest] = call.operands;
  // Options may follow the host as well.
  const { options, operands: command } = parseArguments(call.table, rest);
  call.options.push(...options);
  readSshSettings(call);
  if (!address || call.has("-G")) return;
  const elsewhere = logIn(call, address);
  const nesting = { elsewhere, cwd: call.world.home, shell: "$SHELL" };
  const { stdin } = call;
  if (command.length > 0) call.remotely((there) => there.shell(concat(command, " "), nesting));
  else if (stdin) call.remotely((there) => there.shell(stdin, { ...nesting, stdin: null }));
}

export function scp(call: Call): void {
  readSshSettings(call);
  copy(call, call.has("-r"));
}

export function fileTransfer(call: Call): void {
  const orders = concat([...call.values("-e"), call.stdin ?? literal("")], "\n").text;
  for (const [, file = ""] of orders.matchAll(/\bm?put\s+(?:-\w+\s+)*([^\s;]+)/g)) {
    call.read(withHome(file, call.world.home), true);
  }
  logIn(call, call.operands[0] ?? literal("a host"));
}

export function lookUpHosts(call: Call): void {
  // They disagree on which options take a value, so every word is a host unless it is a number or a record's type.
  const isSetting = /^(\+|(\d{1,5}(\.\d+)?|a|aaaa|mx|txt|ns|cname|soa|any|srv|ptr)$)/i;
  for (const name of call.operands) if (!isSetting.test(name.text)) call.connect(name);
}

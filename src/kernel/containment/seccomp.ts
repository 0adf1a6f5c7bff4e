// The seccomp filter of a sandbox: which system calls go to its supervisor, and which simply fail.
import { constants } from "node:os";

/** No system call has this number. A stand-in uses it to ask for a step that runs outside. */
export const STEP_CALL = 1023;

/** On x64 and on arm64, which has only the newer forms of the calls on files. */
const NUMBERS = {
  add_key: [248, 217],
  bind: [49, 200],
  close: [3, 57],
  connect: [42, 203],
  creat: [85],
  dup3: [292, 24],
  faccessat: [269, 48],
  fcntl: [72, 25],
  getsockopt: [55, 209],
  io_uring_setup: [425, 425],
  ioctl: [16, 29],
  keyctl: [250, 219],
  kill: [62, 129],
  link: [86],
  linkat: [265, 37],
  listen: [50, 201],
  mkdir: [83],
  mkdirat: [258, 34],
  mknod: [133],
  mknodat: [259, 33],
  open: [2],
  openat: [257, 56],
  openat2: [437, 437],
  pidfd_getfd: [438, 438],
  pidfd_open: [434, 434],
  pidfd_send_signal: [424, 424],
  ppoll: [271, 73],
  prctl: [157, 167],
  process_vm_readv: [310, 270],
  read: [0, 63],
  rename: [82],
  renameat: [264, 38],
  renameat2: [316, 276],
  request_key: [249, 218],
  rmdir: [84],
  rt_sigprocmask: [14, 135],
  rt_sigqueueinfo: [129, 138],
  rt_tgsigqueueinfo: [297, 240],
  seccomp: [317, 277],
  sendmmsg: [307, 269],
  sendmsg: [46, 211],
  sendto: [44, 206],
  setns: [308, 268],
  setsid: [112, 157],
  setsockopt: [54, 208],
  signalfd4: [289, 74],
  socket: [41, 198],
  step: [STEP_CALL, STEP_CALL],
  symlink: [88],
  symlinkat: [266, 36],
  tgkill: [234, 131],
  tkill: [200, 130],
  truncate: [76, 45],
  unlink: [87],
  unlinkat: [263, 35],
} satisfies Record<string, number[]>;
type SystemCall = keyof typeof NUMBERS;

export const ARCHITECTURES: readonly string[] = ["x64", "arm64"];
const AUDIT_ARCHITECTURES = [0xc000003e, 0xc00000b7];
const column = ARCHITECTURES.indexOf(process.arch);

const [ALLOW, SUPERVISE] = [0x7fff0000, 0x7fc00000];
const failWith = (error: keyof typeof constants.errno): number => 0x50000 | constants.errno[error];

/** What happens when an argument is one of some values, or has one of some bits. */
type Test = { argument: number; action: number } & ({ is: number[] } | { hasBits: number });
type Rule = [calls: SystemCall[], otherwise: number, ...tests: Test[]];

const WRITES = 0o1 | 0o2 | 0o100 | 0o1000;
const [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK] = [1, 2, 10, 16];
const MSG_FASTOPEN = 0x20000000;
const [TIOCSTI, TIOCLINUX, FIOSETOWN, SIOCSPGRP] = [0x5412, 0x541c, 0x8901, 0x8902];
const [F_SETOWN, F_SETOWN_EX] = [8, 15];
const NEW_LISTENER = 8;
/** Signal 0 only asks, and Go's scheduler sends itself SIGURG, which others ignore, all the time. */
const HARMLESS_SIGNALS = [0, 23];

const RULES: Rule[] = [
  [["openat"], ALLOW, { argument: 2, hasBits: WRITES, action: SUPERVISE }],
  // Its flags are in memory, which a filter cannot read.
  [["openat2"], SUPERVISE],
  [["open"], ALLOW, { argument: 1, hasBits: WRITES, action: SUPERVISE }],
  [["creat", "truncate", "mkdir", "mkdirat", "mknod", "mknodat", "symlink", "symlinkat", "link", "linkat"], SUPERVISE],
  [["rmdir", "unlink", "unlinkat", "rename", "renameat", "renameat2", "connect", "listen", "step"], SUPERVISE],
  [
    ["socket"],
    // Some families, such as that of virtual machines, are not confined to a network namespace.
    failWith("EAFNOSUPPORT"),
    { argument: 0, is: [AF_INET, AF_INET6], action: SUPERVISE },
    { argument: 0, is: [AF_UNIX, AF_NETLINK], action: ALLOW },
  ],
  // Fast Open connects without `connect`.
  [["sendto", "sendmmsg"], ALLOW, { argument: 3, hasBits: MSG_FASTOPEN, action: failWith("EOPNOTSUPP") }],
  [["sendmsg"], ALLOW, { argument: 2, hasBits: MSG_FASTOPEN, action: failWith("EOPNOTSUPP") }],
  [
    ["kill", "tkill", "rt_sigqueueinfo", "pidfd_send_signal"],
    SUPERVISE,
    { argument: 1, is: HARMLESS_SIGNALS, action: ALLOW },
  ],
  [["tgkill", "rt_tgsigqueueinfo"], SUPERVISE, { argument: 2, is: HARMLESS_SIGNALS, action: ALLOW }],
  [
    ["fcntl"],
    ALLOW,
    { argument: 1, is: [F_SETOWN], action: SUPERVISE },
    { argument: 1, is: [F_SETOWN_EX], action: failWith("EPERM") },
  ],
  // The first two type into the user's terminal, and the others aim SIGIO at a process.
  [["ioctl"], ALLOW, { argument: 1, is: [TIOCSTI, TIOCLINUX, FIOSETOWN, SIOCSPGRP], action: failWith("EPERM") }],
  // A listener of the command's own would take over once the supervisor had gone.
  [["seccomp"], ALLOW, { argument: 1, hasBits: NEW_LISTENER, action: failWith("EBUSY") }],
  // These go round the filter, or hold the user's keys. Programs take them for missing, and do without.
  [["io_uring_setup", "keyctl", "add_key", "request_key"], failWith("ENOSYS")],
];

type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, value: number];
const [LOAD, EQUALS, ABOVE, HAS_BITS, RETURN] = [0x20, 0x15, 0x25, 0x45, 0x06];
const [NUMBER_AT, ARCHITECTURE_AT, ARGUMENTS_AT] = [0, 4, 16];
const load = (offset: number): Instruction => [LOAD, 0, 0, offset];
const end = (action: number): Instruction => [RETURN, 0, 0, action];
const when = (code: number, value: number, body: Instruction[]): Instruction[] => [
  [code, 0, body.length, value],
  ...body,
];

const compileTest = (test: Test): Instruction[] => [
  load(ARGUMENTS_AT + 8 * test.argument),
  ...("is" in test
    ? test.is.flatMap((value) => when(EQUALS, value, [end(test.action)]))
    : when(HAS_BITS, test.hasBits, [end(test.action)])),
];

const compileRule = ([calls, otherwise, ...tests]: Rule): Instruction[] =>
  calls
    .flatMap((call) => NUMBERS[call][column] ?? [])
    .flatMap((number) => when(EQUALS, number, [...tests.flatMap(compileTest), end(otherwise)]));

/** The program, in hexadecimal. The calls of other architectures have other numbers, so they all fail. */
export function compileFilter(): string {
  const program: Instruction[] = [
    load(ARCHITECTURE_AT),
    [EQUALS, 1, 0, AUDIT_ARCHITECTURES[column] ?? 0],
    end(failWith("ENOSYS")),
    load(NUMBER_AT),
    ...when(ABOVE, STEP_CALL, [end(failWith("ENOSYS"))]),
    ...RULES.flatMap(compileRule),
    end(ALLOW),
  ];
  const bytes = Buffer.alloc(8 * program.length);
  program.forEach(([code, skipIfTrue, skipIfFalse, value], index) => {
    bytes.writeUInt16LE(code, 8 * index);
    bytes.set([skipIfTrue, skipIfFalse], 8 * index + 2);
    bytes.writeUInt32LE(value, 8 * index + 4);
  });
  return bytes.toString("hex");
}

/** Each name, followed by its number on this machine. */
export const systemCallNumbers = (): string[] =>
  Object.entries(NUMBERS).flatMap(([name, numbers]) => (column in numbers ? [name, String(numbers[column])] : []));

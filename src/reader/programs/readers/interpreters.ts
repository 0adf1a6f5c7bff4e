// Interpreters: where each finds its code, which is then read.

import { UNKNOWN } from "../../inline/abstract-value.ts";
import { print } from "../../inline/actions.ts";
import { loadJavaScriptModule, loadOtherModule, loadPythonModule } from "../../inline/modules.ts";
import { readOtherLanguage } from "../../inline/other-languages.ts";
import { type Reader, readJavaScript, readPython } from "../../inline/read.ts";
import { concat, derive, literal, show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { guess } from "../guess.ts";
import { state } from "../statement.ts";
import { editInPlace } from "./editors.ts";
import { nearestManifest } from "./manifests.ts";
import { readScript, toPackage, unreadTask } from "./package-scripts.ts";

/** Built code is read only up to this length; a longer bundle is like a compiled program. */
const MAX_BUILT = 1 << 16;

const optionValue = (arg: Value): Value => (arg.text[0] === "-" ? derive(arg, arg.text.replace(/^[^=]*=?/, "")) : arg);

/** A build's output is the project's own code, as a committed file is. */
function runFile(call: Call, read: Reader, argv: Value[]): void {
  const [given = literal("-"), ...args] = argv;
  // Node adds the extension itself.
  const completed = derive(given, `${given.text}.js`);
  const path = read === readJavaScript && call.entry(given) !== "file" && call.entry(completed) ? completed : given;
  call.opaque(show(path));
  if (call.frame.elsewhere) return;
  const content = call.read(path);
  const { file } = content;
  if (file !== undefined && call.analysis.scope.isRegenerable(file) && call.entry(file) === "file") {
    const text = call.world.text(file, MAX_BUILT);
    call.frame = { ...call.frame, isCommitted: () => true };
    if (text !== undefined) read(call, text, argv);
  } else if (call.entry(path) !== "folder") read(call, content, argv);
  // What the script does with its arguments cannot always be followed.
  for (const arg of args) guess(call, optionValue(arg));
}

/** Variables and options by which an interpreter loads more code, or finds its library somewhere else. */
function loadsBy(call: Call, ...names: string[]): void {
  const given = names.find((name) => (name[0] === "-" ? call.has(name) : call.env(name)?.text));
  if (given) call.loadsUnread(`what ${given} makes ${call.name} load`);
}

/** Runs the code given with `option`, or else the script that is the first operand, or else the input. */
function interpret(call: Call, read: Reader, option: string): ReturnType<Reader> | undefined {
  const inline = call.values(option);
  const [script] = call.operands;
  if (inline.length > 0) return read(call, concat(inline, "\n"), [literal(option), ...call.operands]);
  if (script && script.text !== "-") runFile(call, read, call.operands);
  else if (call.stdin) read(call, call.stdin, script ? call.operands : undefined);
  else if (!call.has("-V", "-v", "-h", "--version", "--help")) state(call, "unreadable");
  return undefined;
}

/** Modules that are programs with tables of their own, under another name. */
const MODULES = new Map([
  ["django", "django-admin"],
  ["awscli", "aws"],
  ["build", "pyproject-build"],
]);

function runModule(call: Call, module: Value): void {
  const file = derive(module, `${module.text.replaceAll(".", "/")}.py`);
  if (call.entry(file) === "file") runFile(call, readPython, [file, ...call.operands]);
  else {
    loadPythonModule(call, module.text);
    call.print(call.run([MODULES.get(module.text) ?? module, ...call.operands]));
  }
}

export function python(call: Call): void {
  // What follows `-c CODE` or `-m MODULE` is for that code, even if it looks like an option.
  const taker = call.options.find(({ names }) => names[0] === "-c" || names[0] === "-m");
  if (taker?.word) {
    call.options.splice(call.options.indexOf(taker) + 1);
    call.operands.splice(0, Infinity, ...call.args.slice(call.args.indexOf(taker.word) + 1));
  }
  loadsBy(call, "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE");
  const module = call.value("-m");
  if (module) runModule(call, module);
  else if (/(^|\/)manage\.py$/.test(call.words[0] ?? "")) call.run(["django-admin", ...call.operands.slice(1)]);
  else if (/(^|\/)setup\.py$/.test(call.words[0] ?? "")) call.run(["setuptools", ...call.operands.slice(1)]);
  if (!module) interpret(call, readPython, "-c");
  if (call.has("-i")) state(call, "unreadable");
}

export function javascript(call: Call): void {
  for (const module of call.values("--require")) {
    if (/^[./]/.test(module.text)) runFile(call, readJavaScript, [module]);
    else if (/^(data|https?):/.test(module.text)) state(call, "execute download");
    else loadJavaScriptModule(call, module.text);
  }
  if (call.program === "bun" && call.peek("bunfig.toml")?.includes("preload"))
    call.loadsUnread("what bunfig.toml preloads");
  const task = call.value("--run");
  const tool = /(?:^|\/)node_modules\/(?:\.bin\/|(?=[^@]))([^/]+)/.exec(call.words[0] ?? "")?.[1];
  if (task) call.run(["npm", "run", task, "--", ...call.operands]);
  else if (/(^|\/)vanta\.cjs$/.test(call.words[0] ?? "")) call.run(["vanta", ...call.operands.slice(1)]);
  else if (call.has("--test", "--check")) {
    call.opaque(call.title);
    for (const operand of call.operands) guess(call, operand);
  } else if (tool && !call.has("-e") && call.analysis.written.size === 0) call.run([tool, ...call.operands.slice(1)]);
  else {
    const result = interpret(call, readJavaScript, "-e");
    if (result && call.args.some(({ text }) => /^(-pe?$|--print)/.test(text))) print(call, [result]);
  }
}

const otherReader =
  (language: string): Reader =>
  (context, source) => {
    const value = typeof source === "string" ? literal(source) : source;
    const text = context.code(value, language);
    // Without a parser, a word in a long script says too little. The project's own scripts are left unread.
    if (value.file && context.frame.isCommitted?.()) context.loadsUnread(context.analysis.scope.show(value.file));
    else if (text !== undefined) readOtherLanguage(context, text, language);
    return UNKNOWN;
  };

/** Perl and Ruby also go through the files that they are given, and with `-i` rewrite them. */
function runLineEditor(call: Call, language: string): void {
  if (call.has("-c")) for (const file of call.operands) call.read(file);
  else if (call.has("-S")) call.run(call.operands);
  else interpret(call, otherReader(language), "-e");
  const files = call.operands.slice(call.has("-e") ? 0 : 1);
  for (const file of call.has("-e") ? files : []) call.read(file);
  if (call.has("-i")) editInPlace(call, files, call.text("-i"));
}

export function perl(call: Call): void {
  // Even to check a script's syntax, Perl runs its `use` lines and BEGIN blocks.
  loadsBy(call, "-I", "-c", "-d", "PERL5LIB", "PERLLIB", "PERL5OPT", "PERL_USE_UNSAFE_INC");
  // The option's text is pasted after `use`, so it can hold any statement.
  for (const { text } of call.values("-M")) loadOtherModule(call, "Perl", /^-?([\w:.]+)(?:=[^;]*)?$/.exec(text)?.[1]);
  runLineEditor(call, "Perl");
}

export function ruby(call: Call): void {
  loadsBy(call, "-I", "RUBYLIB", "RUBYOPT");
  for (const { text } of call.values("-r")) loadOtherModule(call, "Ruby", text);
  runLineEditor(call, "Ruby");
}

export function lua(call: Call): void {
  loadsBy(call, "LUA_INIT");
  for (const { text } of call.values("-l")) loadOtherModule(call, "Lua", text);
  interpret(call, otherReader("Lua"), "-e");
}

export function r(call: Call): void {
  loadsBy(call, "--default-packages", "R_DEFAULT_PACKAGES", "R_PROFILE", "R_PROFILE_USER");
  if (!call.has("--vanilla", "--no-init-file") && call.entry(".Rprofile")) call.loadsUnread(".Rprofile");
  interpret(call, otherReader("R"), "-e");
}

export const applescript = (call: Call): void => void interpret(call, otherReader("AppleScript"), "-e");

export function otherLanguage(call: Call): void {
  // Each of these languages has options of its own for loading code.
  if (call.has("-e") && call.options.some(({ role }) => !role)) call.loadsUnread(`what ${call.name}'s options load`);
  interpret(call, otherReader("script"), "-e");
}

export function denoRun(call: Call): void {
  const [script] = call.operands;
  if (script && /^(https?|npm|jsr):/.test(script.text)) state(call, "execute download");
  else javascript(call);
}

export function denoTask(call: Call): void {
  const [name, ...args] = call.operands;
  const manifest = nearestManifest(call, "deno.json", "package.json");
  const field = manifest?.path.endsWith("deno.json") ? "tasks" : "scripts";
  if (name && !(manifest && readScript(call, toPackage(manifest), name.text, args, field)))
    unreadTask(call, name, args);
}

export function denoEval(call: Call): void {
  readJavaScript(call, call.operands[0] ?? "");
}

export function php(call: Call): void {
  const [script = ""] = call.words;
  loadsBy(call, "-S", "-c", "PHPRC", "PHP_INI_SCAN_DIR");
  if (call.values("-d").some(({ text }) => /^(?:auto_\w+_file|\w*extension|opcache\.preload)\b/.test(text)))
    loadsBy(call, "-d");
  if (/(^|\/)artisan$/.test(script)) call.run(["artisan", ...call.operands.slice(1)]);
  else if (/(^|\/)bin\/console$/.test(script)) call.run(["symfony", "console", ...call.operands.slice(1)]);
  else if (call.has("-l", "-S", "-m", "-i", "--ini")) for (const file of call.operands) call.read(file);
  else interpret(call, otherReader("PHP"), "-r");
}

export function appleEvents(call: Call): void {
  const script = concat([...call.values("-e"), call.stdin ?? literal("")], "\n").text.replace(/"[^"]*"/g, "");
  if (!/^\s*(display|beep|say|return)\b.*\s*$/.test(script)) call.act("change system", "controls other applications");
}

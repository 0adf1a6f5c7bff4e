// What the libraries of Node, Bun and Deno do.
import { concat, derive, known, literal, NAME } from "../value.ts";
import {
  choice,
  data,
  ENVIRONMENT,
  isOn,
  itemOf,
  listOf,
  madeOf,
  named,
  optionOf,
  textOf,
  tuple,
  UNKNOWN,
} from "./abstract-value.ts";
import * as act from "./actions.ts";
import { parseJavaScript } from "./javascript-syntax.ts";
import type { Behaviour, Language, Library } from "./language.ts";
import { callBack } from "./library.ts";
import { loadJavaScriptModule } from "./modules.ts";
import * as compute from "./values.ts";

const canonical = (name: string): string =>
  name
    .replace(/^(?:(?:globalThis|global|window|module|process\.mainModule|require\.main)\.|node:|bun:)/, "")
    .replace(/^(?:fs-extra|graceful-fs|zx\.fs)\b/, "fs")
    .replace(/^(?:Deno|Bun|bun)\.(?=env|exit|cwd|chdir)/, "process.")
    .replace(/^bun\b/, "Bun")
    .replace(/[./](?:promises|posix|default)\b|(?<=^[^.]+\..+)Sync$|\.sync$/g, "");

const scriptFolder: Behaviour = (use) => compute.parentPath({ ...use, self: compute.scriptPath(use) ?? UNKNOWN });

const loadsModule: Behaviour = (use) => {
  const { evaluator, context } = use;
  const path = textOf(use.args[0]);
  if (!/^[./]/.test(path.text)) {
    if (/^(https?|data):/.test(path.text)) context.act("execute download", "runs a module from another host");
    else if (known(path) === undefined) act.cannotBeFollowed(use);
    else if (!/\w\/.+\.json$/.test(path.text)) loadJavaScriptModule(context, path.text);
    return named(canonical(known(path) ?? "?"));
  }
  const file = compute.joinPaths([scriptFolder(use) ?? UNKNOWN, data(path)]).value;
  const content = act.readFile(context, file);
  if (file.text.endsWith(".json")) return content;
  loadJavaScriptModule(context, path.text);
  for (const ending of ["", ".js", ".ts"]) act.readIfWritten(evaluator, derive(file, file.text + ending));
  return named("a module");
};

const FILES: Library = {
  "fs.readFile fs.createReadStream fs.readJson Deno.readTextFile Deno.readFile .readFileSync": (use) =>
    act.reads({ ...use, self: named(use.name) }),
  "fs.writeFile fs.appendFile fs.createWriteStream fs.truncate fs.outputFile fs.writeJson Deno.writeTextFile Deno.writeFile Bun.write .writeFileSync":
    (use) => act.writes({ ...use, self: named(use.name) }),
  "fs.open": (use) => act.open(use, use.args[1]?.kind === "function" ? undefined : use.args[1]),
  "Bun.file"(use) {
    act.reads(use);
    return data(act.pathAt(use), true);
  },
  ".delete .unlink": (use) => (use.self.kind === "data" && use.self.isPath ? act.deletes(use) : undefined),
  "fs.rm fs.rmdir fs.unlink Deno.remove .rmSync .unlinkSync .rmdirSync": (use) =>
    act.deletes({ ...use, self: named(use.name) }),
  "fs.remove fs.emptyDir rimraf rimraf.rimraf del del.delete trash": act.deletesTree,
  "fs.rename fs.move Deno.rename": act.like("mv"),
  "fs.copyFile Deno.copyFile": act.like("cp"),
  "fs.cp fs.copy": act.like("cp", "-rT"),
  "fs.symlink fs.link Deno.symlink": act.like("ln", "-s"),
  "fs.mkdir fs.ensureDir fs.mkdirp fs.ensureFile Deno.mkdir": act.creates,
  "fs.chmod fs.chown fs.utimes Deno.chmod": act.changesAttributes,
  "fs.exists fs.stat fs.lstat fs.access fs.readlink fs.pathExists": act.looks,
  "fs.readdir fs.opendir Deno.readDir"(use) {
    act.listsNames(use);
    return listOf(isOn(optionOf(use.args, "recursive")) ? compute.matching(literal("**/*")) : data(NAME, true));
  },
  "fs.glob glob glob.glob fast-glob globby": (use) =>
    act.glob(use, optionOf(use.args, "cwd") ?? data("."), use.args[0] ?? UNKNOWN),
  "fs.mkdtemp"(use) {
    const folder = concat([act.pathAt(use), literal(NAME)]);
    use.context.write(folder, { how: "create" });
    return data(folder);
  },
  "process.chdir": act.changesFolder,
  "dotenv.config process.loadEnvFile": (use) => act.loadDotenv(use, optionOf(use.args, "path")),
};

const PATHS: Library = {
  "path.join": ({ args }) => data(concat(args.map(textOf), "/")),
  "path.resolve": (use) => compute.absolutePath({ ...use, args: [compute.joinPaths(use.args)] }),
  "path.dirname": compute.parentPath,
  "path.basename": compute.baseName,
  "os.homedir": compute.home,
  "os.tmpdir": compute.tempFolder,
  "process.cwd": compute.workingFolder,
  URL: (use) =>
    use.args.length === 1
      ? use.args[0]
      : compute.joinPaths([compute.parentPath({ ...use, args: use.args.slice(1) }) ?? UNKNOWN, use.args[0] ?? UNKNOWN]),
};

const PROCESSES: Library = {
  "child_process.exec shelljs.exec execa.execaCommand execa.$ zx.$ Bun.$ $ .execSync": act.runsShell,
  "child_process.spawn child_process.execFile execa execa.execa cross-spawn Bun.spawn .spawnSync .execFileSync":
    act.runsProgram,
  "child_process.fork": (use) => act.runProgram(use, [data("node"), ...use.args]),
  "Deno.Command Deno.run": (use) => act.runProgram(use, [...use.args, optionOf(use.args, "args", "cmd") ?? listOf()]),
  "process.kill": act.kills,
  "simple-git.push": act.pushes,
  "eval vm.runInThisContext vm.runInNewContext vm.runInContext vm.Script": act.evaluates,
  Function: (use) => act.evaluateText(use.evaluator, textOf(use.args.at(-1))),
  "with .constructor *.constructor process.binding process.dlopen worker_threads.Worker Worker": act.cannotBeFollowed,
  "require .require import process.getBuiltinModule": loadsModule,
  "createRequire module.createRequire": () => named("require"),
  "console.log console.error console.warn console.info console.debug console.trace console.dir console.table process.stdout.write process.stderr.write":
    act.prints,
  ".write .end .send": act.passesOn,
  ".pipe": (use) => act.passesOn({ ...use, args: [use.self] }),
  "fetch node-fetch undici.fetch undici.request got axios axios.get axios.post axios.put axios.patch axios.delete axios.request got.get got.post http.get http.request https.get https.request WebSocket":
    act.requests,
  "net.connect net.createConnection tls.connect Deno.connect": act.connects,
};

/** `f.call(self, …)` and `f.apply(self, […])`, for a library's function as for the code's own. */
const callsOwner: Behaviour = ({ evaluator, name, self, args }) => {
  const owner = self.kind === "named" ? named(name.slice(0, name.lastIndexOf("."))) : self;
  if (name.endsWith("bind")) return args.length > 1 ? evaluator.call(owner, [...args.slice(1), UNKNOWN]) : owner;
  const [, list] = args;
  return evaluator.call(owner, name.endsWith("call") ? args.slice(1) : list?.kind === "list" ? list.items : [UNKNOWN]);
};

const VALUES: Library = {
  ...compute.METHODS,
  "String path.normalize fs.realpath url.fileURLToPath url.pathToFileURL util.promisify Promise.resolve Promise.all Object.freeze":
    compute.same,
  ".text .catch .finally"(use) {
    callBack(use.evaluator, use.args);
    return use.self.kind === "data" && use.self.isPath ? act.reads(use) : use.self;
  },
  "*.then": ({ evaluator, self, args }) => choice(args.map((callback) => evaluator.call(callback, [self]))),
  "*.call *.apply *.bind": callsOwner,
  "Reflect.apply": ({ evaluator, args: [owner = UNKNOWN, , list] }) =>
    evaluator.call(owner, list?.kind === "list" ? list.items : [UNKNOWN]),
  "Reflect.get": ({ evaluator, args }) => evaluator.member(args[0] ?? UNKNOWN, textOf(args[1]).text),
  ".filter .sort .toSorted .slice Array.from Set"(use) {
    callBack(use.evaluator, use.args, compute.subject(use));
    return compute.someItems(use);
  },
  ".find": ({ evaluator, self, args }) => callBack(evaluator, args, self) && itemOf(self),
  ".map": ({ evaluator, self, args }) => listOf(choice(callBack(evaluator, args, self))),
  ".replace .replaceAll": (use) =>
    compute.replaced(use, use.name.endsWith("All")) ?? madeOf([use.self, ...callBack(use.evaluator, use.args)]),
  "Object.entries": compute.entries,
  "Object.keys": compute.keys,
  "Object.values": compute.values,
  "Number parseInt parseFloat Date.now Math.random Math.floor Math.round crypto.randomUUID": compute.number,
  Boolean: compute.fact,
  atob: ({ args }) => compute.decoded(textOf(args[0]), "base64"),
  "Buffer.from"({ args: [source, form] }) {
    const encoding = textOf(form).text;
    return encoding === "base64" || encoding === "hex" ? compute.decoded(textOf(source), encoding) : source;
  },
};

export const javaScript = (): Language => ({
  name: "JavaScript",
  hasKeywords: false,
  parse: parseJavaScript,
  canonical,
  functions: { ...FILES, ...PATHS, ...PROCESSES, ...VALUES },
  properties: {
    "process.env import.meta.env": () => ENVIRONMENT,
    "process.argv": ({ evaluator: { argv } }) =>
      tuple(data("node"), ...argv.filter(({ text }) => text !== "-e").map((arg) => data(arg))),
    "process.stdin": ({ context }) => (context.stdin ? data(context.stdin) : UNKNOWN),
    "process.execPath": () => data("node"),
    "process.pid .length": compute.number,
    "path.sep": () => data("/"),
    "__filename import.meta.url import.meta.filename import.meta.path": compute.scriptPath,
    "__dirname import.meta.dirname import.meta.dir": scriptFolder,
    ".name .pathname": (use) => (use.self.kind === "data" && use.self.isPath ? use.self : undefined),
  },
  pure: /^(?:JSON|Math|Object|Array|String|Number|BigInt|Date|RegExp|Map|WeakMap|Set|Symbol|Promise|\w*Error|\w+Array|Intl|Buffer|Text\w+|URL\w*|Abort\w+|(?:set|clear)(?:Timeout|Interval|Immediate)|(?:en|de)codeURI\w*|btoa|isNaN|structuredClone|performance|console|process|require|path|os|url|util|assert|crypto|zlib|events|stream|readline|querystring)\b/,
  acting:
    /^(?:fs|child_process|eval|Function|require|child_process\.\w+|fs\.(?:rm|rmdir|unlink|rename|cp|copyFile|writeFile|appendFile|truncate))$/,
  potent: /^(?:shelljs|ffi|vm|inspector|cluster|Module|Deno\.dlopen)\b/,
});

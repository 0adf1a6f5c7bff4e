// What Python's own library does.
import { ANY, BELOW, concat, derive, known, literal, NAME } from "../value.ts";
import {
  type AbstractValue,
  argument,
  choice,
  data,
  ENVIRONMENT,
  itemOf,
  listOf,
  madeOf,
  NUMBER,
  named,
  optionOf,
  textOf,
  tuple,
  UNKNOWN,
  withItems,
} from "./abstract-value.ts";
import * as act from "./actions.ts";
import type { Behaviour, Language, Library, Use } from "./language.ts";
import { callBack } from "./library.ts";
import { loadPythonModule } from "./modules.ts";
import { parsePython } from "./python-syntax.ts";
import * as compute from "./values.ts";

const importModule: Behaviour = (use) => {
  const module = known(textOf(use.args[0]));
  if (module === undefined) act.cannotBeFollowed(use);
  else {
    loadPythonModule(use.context, module);
    act.readIfWritten(use.evaluator, literal(`${module.replaceAll(".", "/")}.py`));
  }
  return named(module ?? "?");
};

/** A string is one program's name unless a shell is asked for, which then gets only the first item of a list. */
const subprocess: Behaviour = (use) => act.runProgram(use, [argument(use.args, 0, "args") ?? UNKNOWN]);

/** `exec*` and `spawn*` repeat the program's name as its first argument. */
const replacesProcess: Behaviour = (use) => {
  const [program = UNKNOWN, ...rest] = use.args.slice(use.name.startsWith("os.spawn") ? 1 : 0);
  return act.runProgram(use, [program, ...withItems(rest).slice(1)]);
};

const moves = act.like("mv");
const renamed = (use: Use, name: string): AbstractValue =>
  compute.joinPaths([compute.parentPath(use) ?? UNKNOWN, data(concat([literal(name), textOf(use.args[0])]))]);

const FILES: Library = {
  "open io.open codecs.open gzip.open bz2.open lzma.open tarfile.open zipfile.ZipFile io.FileIO aiofiles.open": (use) =>
    act.open(use, argument(use.args, 1, "mode")),
  "os.open shelve.open dbm.open": (use) => act.open(use, data("r+")),
  ".open": (use) =>
    use.self.kind === "data" && use.self.isPath ? act.open(use, argument(use.args, 0, "mode")) : undefined,
  ".read .readlines .readline": compute.same,
  ".read_text .read_bytes linecache.getline fileinput.input": act.reads,
  "dotenv.load_dotenv dotenv.dotenv_values": (use) => act.loadDotenv(use, use.args[0]),
  ".write_text .write_bytes os.truncate": act.writes,
  ".write .writelines .writerow .writerows .send .sendall *.sendall": act.passesOn,
  "json.dump pickle.dump yaml.dump"(use) {
    const stream = argument(use.args, 1, "fp", "stream");
    return stream?.kind === "named" && /^sys\.std/.test(stream.name) ? act.prints(use) : act.passesOn(use);
  },
  "os.remove os.unlink os.rmdir os.removedirs .unlink .rmdir": act.deletes,
  "*.rmtree *.remove_tree send2trash.send2trash": act.deletesTree,
  "os.rename os.renames os.replace shutil.move": moves,
  ".rename": (use) => (use.args[0]?.kind === "data" ? moves(use) : undefined),
  ".replace": (use) =>
    use.args.length === 1 && use.args[0]?.kind === "data" ? moves(use) : compute.replaced(use, true),
  "shutil.copy shutil.copy2 shutil.copyfile": act.like("cp"),
  "shutil.copytree": act.like("cp", "-rT"),
  "os.symlink os.link": act.like("ln", "-s"),
  ".symlink_to .hardlink_to": (use) => act.like("ln", "-s")({ ...use, self: use.args[0] ?? UNKNOWN, args: [use.self] }),
  "shutil.make_archive"({ context, args }) {
    context.read(textOf(argument(args, 2, "root_dir") ?? data(".")), true);
    context.write(concat([textOf(args[0]), literal(`.${NAME}`)]));
  },
  "shutil.unpack_archive .extractall"({ context, self, args }) {
    context.write(textOf(argument(args, self.kind === "named" ? 1 : 0, "path", "extract_dir") ?? data(".")), {
      recursive: true,
    });
    context.analysis.downloaded ??= "an archive";
  },
  "os.mkdir os.makedirs os.mkfifo .mkdir .touch": act.creates,
  "os.chmod os.chown os.lchown os.utime shutil.chown .chmod": act.changesAttributes,
  "os.stat os.lstat os.access os.readlink os.path.exists os.path.isfile os.path.isdir os.path.getsize os.path.getmtime .exists .is_file .is_dir .stat":
    act.looks,
  "os.listdir": act.listsNames,
  "os.scandir .iterdir": (use) =>
    act.glob(use, use.self.kind === "named" ? (use.args[0] ?? data(".")) : use.self, data("*")),
  "glob.glob glob.iglob": (use) => act.glob(use, optionOf(use.args, "root_dir") ?? data("."), use.args[0] ?? UNKNOWN),
  ".glob": (use) => act.glob(use, use.self, use.args[0] ?? UNKNOWN),
  ".rglob": (use) => act.glob(use, use.self, data("**"), use.args[0] ?? UNKNOWN),
  "os.walk .walk"(use) {
    const top = act.pathAt(use);
    use.context.list(top, true);
    return listOf(tuple(data(derive(top, `${top.text}/${BELOW}`), true), listOf(data(NAME)), listOf(data(NAME))));
  },
  "os.chdir contextlib.chdir": act.changesFolder,
  "tempfile.mkdtemp tempfile.mktemp tempfile.TemporaryDirectory tempfile.NamedTemporaryFile": act.makesTemporary,
  "tempfile.mkstemp": (use) => tuple(NUMBER, act.makesTemporary(use) ?? UNKNOWN),
};

const PATHS: Library = {
  "os.path.join pathlib.Path pathlib.PurePath pathlib.PosixPath": ({ args }) => compute.joinPaths(args),
  ".joinpath": ({ self, args }) => compute.joinPaths([self, ...args]),
  "os.path.abspath os.path.realpath .resolve .absolute": compute.absolutePath,
  "os.path.expanduser .expanduser": compute.expandHome,
  "os.path.expandvars": ({ context, args }) =>
    data(textOf(args[0]).text.replace(/\$\{?(\w+)\}?/g, (_, name) => textOf(compute.variable(context, name)).text)),
  "os.path.dirname": compute.parentPath,
  "os.path.basename": compute.baseName,
  ".with_name": (use) => renamed(use, ""),
  ".with_suffix": (use) => renamed(use, NAME),
  "pathlib.Path.home": compute.home,
  "os.getcwd pathlib.Path.cwd": compute.workingFolder,
  "tempfile.gettempdir": compute.tempFolder,
};

const PROCESSES: Library = {
  "os.system os.popen subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell pexpect.run pexpect.spawn .system .popen":
    act.runsShell,
  "subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen pty.spawn .Popen .check_output":
    subprocess,
  "asyncio.create_subprocess_exec": act.runsProgram,
  "os.execl os.execlp os.execv os.execve os.execvp os.execvpe os.spawnl os.spawnlp os.spawnv os.spawnvp os.posix_spawn":
    replacesProcess,
  "os.kill os.killpg": act.kills,
  "psutil.kill psutil.terminate": ({ context }) => context.act("change processes", "ends processes that it looks up"),
  "git.push": act.pushes,
  "exec eval cProfile.run pdb.run": act.evaluates,
  "timeit.timeit"(use) {
    const setup = argument(use.args, 1, "setup");
    if (setup) act.evaluates({ ...use, args: [setup] });
    return act.evaluates(use);
  },
  "importlib.util.spec_from_file_location importlib.machinery.SourceFileLoader"(use) {
    act.evaluateText(use.evaluator, use.context.read(textOf(use.args[1])));
    return named("a module");
  },
  "runpy.run_path execfile": (use) => act.evaluateText(use.evaluator, use.context.read(act.pathAt(use))),
  "pickle.loads marshal.loads globals .__subclasses__ os.fork os.setuid code.interact": act.cannotBeFollowed,
  "import __import__ importlib.import_module": importModule,
  "sys.path.insert": ({ context }) => context.loadsUnread("modules from a folder that it puts before Python's own"),
  // Given a name, it imports the module.
  help: (use) => void (use.args[0]?.kind === "data" && loadPythonModule(use.context, textOf(use.args[0]).text)),
  "import*": ({ evaluator, args: [module] }) => void (module?.kind === "named" && evaluator.opened.push(module.name)),
  getattr: ({ evaluator, args }) => evaluator.member(args[0] ?? UNKNOWN, textOf(args[1]).text),
  "os.getenv": ({ context, args: [name, ...fallback] }) =>
    choice([compute.variable(context, textOf(name).text), ...fallback]),
  "print pprint.pprint pprint.pp sys.stdout.write sys.stderr.write sys.exit logging.debug logging.info logging.warning logging.error":
    act.prints,
  "keyring.get_password keyring.get_credential": ({ context }) => context.reveals("the system's keyring"),
};

const NETWORK: Library = {
  [["requests", "httpx", "aiohttp", "urllib3"]
    .flatMap((module) =>
      ["get", "post", "put", "patch", "delete", "head", "request", "stream"].map((verb) => `${module}.${verb}`),
    )
    .join(" ")]: act.requests,
  "urllib.request.urlopen urllib.urlopen urllib2.urlopen urllib.open webbrowser.open": act.requests,
  "urllib.request.Request": ({ name, args }) => ({ kind: "named", name, origin: args }),
  "urllib.request.urlretrieve"(use) {
    act.requests(use);
    use.context.write(textOf(use.args[1] ?? data(`/tmp/${NAME}`)));
  },
  "socket.connect socket.connect_ex socket.create_connection socket.gethostbyname socket.getaddrinfo asyncio.open_connection http.client.HTTPConnection http.client.HTTPSConnection":
    act.connects,
  "socket.sendto": (use) => act.send(use.context, textOf(itemOf(use.args[1] ?? UNKNOWN)), use.args),
  "socket.send .request": act.passesOn,
};

const VALUES: Library = {
  ...compute.METHODS,
  "str os.fspath os.path.normpath os.path.relpath compile shlex.quote textwrap.dedent copy.copy copy.deepcopy bytes":
    compute.same,
  "list tuple set sorted reversed iter .slice": compute.someItems,
  "len int float round abs sum hash id ord time.time os.getpid uuid.uuid4 random.randint": compute.number,
  "bool isinstance type any all hasattr dir inspect.signature inspect.getsource inspect.getdoc": compute.fact,
  range: () => listOf(NUMBER),
  next: ({ args }) => itemOf(args[0] ?? UNKNOWN),
  enumerate: ({ args }) => listOf(tuple(NUMBER, itemOf(args[0] ?? UNKNOWN))),
  zip: ({ args }) => listOf(tuple(...args.map(itemOf))),
  map: ({ evaluator, args }) =>
    listOf(...callBack(evaluator, args), ...(args[0]?.kind === "function" ? [] : [madeOf(args)])),
  dict: ({ args: [first] }) => (first?.kind === "record" || first?.kind === "environment" ? first : undefined),
  chr: ({ args }) => data(/^\d+$/.test(textOf(args[0]).text) ? String.fromCharCode(Number(textOf(args[0]).text)) : ANY),
  ".format": ({ self, args }) => compute.filledIn(textOf(self), /\{(\w*)(?:[:!][^{}]*)?\}/g, args),
  "shlex.split": (use) =>
    use.evaluator.call(
      use.evaluator.member(use.args[0] ?? UNKNOWN, /["'\\]/.test(textOf(use.args[0]).text) ? "?" : "split"),
      [],
    ),
  "base64.b64decode base64.urlsafe_b64decode base64.decodebytes": ({ args }) =>
    compute.decoded(textOf(args[0]), "base64"),
  "bytes.fromhex binascii.unhexlify": ({ args }) => compute.decoded(textOf(args[0]), "hex"),
};

export const python = (): Language => ({
  name: "Python",
  hasKeywords: true,
  parse: parsePython,
  canonical: (name) =>
    name
      .replace(/^(?:builtins|__builtins__|sys\.modules|[\w.]+(?=\.(?:os|sys|subprocess)\b))\.|\.__dict__/, "")
      .replace(/^posixpath\b/, "os.path")
      .replace(/^posix\b/, "os"),
  functions: { ...FILES, ...PATHS, ...PROCESSES, ...NETWORK, ...VALUES },
  properties: {
    "os.environ os.environb": () => ENVIRONMENT,
    "sys.argv": ({ evaluator }) => tuple(...evaluator.argv.map((arg) => data(arg))),
    "sys.stdin": ({ context }) => (context.stdin ? data(context.stdin) : UNKNOWN),
    "sys.executable": () => data("python3"),
    "os.sep os.path.sep": () => data("/"),
    "pathlib.Path.unlink pathlib.Path.write_text pathlib.Path.write_bytes": act.cannotBeFollowed,
    "os.devnull": () => data("/dev/null"),
    __file__: compute.scriptPath,
    ".parent": compute.parentPath,
    ".name .stem": (use) => (use.self.kind === "data" && use.self.isPath ? compute.baseName(use) : undefined),
    ".path .buffer": compute.same,
    ".__globals__ .__builtins__": act.cannotBeFollowed,
  },
  pure: /^(?:\w+$|(?:json|re|math|cmath|sys|time|datetime|calendar|collections|itertools|functools|operator|string|textwrap|random|secrets|statistics|decimal|fractions|hashlib|hmac|base64|binascii|struct|zlib|codecs|uuid|typing|dataclasses|enum|copy|heapq|bisect|difflib|fnmatch|csv|html|ast|io|pprint|platform|traceback|warnings|argparse(?!\.FileType)|unicodedata|ipaddress|tomllib|yaml|shlex|str|bytes|dict|int|os\.path|urllib\.parse|importlib\.metadata|shutil\.which)\b)/,
  acting:
    /^(?:os|shutil|subprocess|pty|exec|eval|open|__import__|builtins|shutil\.(?:rmtree|move|copy\w*)|subprocess\.[a-z_]+|subprocess\.Popen|os\.(?:system|popen|remove\w*|unlink|rmdir|rename|replace|kill|exec\w+|spawn\w+))$/,
  potent: /^(?:sh\b|plumbum|ctypes|cffi|_posixsubprocess|pip|runpy|os\.(?:exec|spawn|set|chroot)|zipimport)/,
});

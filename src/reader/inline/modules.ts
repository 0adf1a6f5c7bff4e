// Loading a module runs its top-level code. Only a language's own library is known to do nothing then.
import { nameOf, parentOf } from "../../core/scope/paths.ts";
import type { Context } from "../context.ts";
import { show } from "../value.ts";

const namesIn = (list: string): Set<string> => new Set(list.trim().split(/\s+/));

/** Those that a current Python has dropped, such as `distutils` and `cgi`, now come from packages. */
const PYTHON = namesIn(`
  __future__ _thread abc argparse array ast asyncio atexit base64 bdb binascii bisect builtins bz2 cProfile calendar cmath
  cmd code codecs codeop collections colorsys compileall concurrent configparser contextlib contextvars copy copyreg csv
  ctypes curses dataclasses datetime dbm decimal difflib dis doctest email encodings ensurepip enum errno faulthandler
  fcntl filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass gettext glob graphlib grp gzip
  hashlib heapq hmac html http imaplib importlib inspect io ipaddress itertools json keyword linecache locale logging lzma
  mailbox marshal math mimetypes mmap modulefinder multiprocessing netrc ntpath numbers opcode operator optparse os
  pathlib pdb pickle pickletools pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile
  pyclbr pydoc pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors
  shelve shlex shutil signal site smtplib socket socketserver sqlite3 ssl stat statistics string stringprep struct
  subprocess symtable sys sysconfig syslog tabnanny tarfile tempfile termios textwrap this threading time timeit tkinter
  token tokenize tomllib trace traceback tracemalloc tty turtle types typing unicodedata unittest urllib uuid venv
  warnings wave weakref webbrowser wsgiref xml xmlrpc zipapp zipfile zipimport zlib zoneinfo`);

const NODE = namesIn(`
  assert assert/strict async_hooks buffer bun child_process cluster console constants crypto dgram diagnostics_channel dns
  dns/promises domain events fs fs/promises http http2 https inspector inspector/promises module net os path path/posix
  path/win32 perf_hooks process punycode querystring readline readline/promises repl stream stream/consumers
  stream/promises stream/web string_decoder timers timers/promises tls trace_events tty url util util/types v8 vm wasi
  worker_threads zlib`);

export function loadJavaScriptModule(context: Context, name: string): void {
  if (!NODE.has(name) && !/^(?:node|bun):/.test(name)) context.loadsUnread(`the module ${show(name)}`);
}

/** A file in this folder that Python takes for a part of its library. */
function shadowIn({ analysis }: Context, folder: string): string | undefined {
  const { disk, written } = analysis;
  const fresh = [...written.keys()].flatMap((path) => (parentOf(path) === folder ? nameOf(path) : []));
  return [...disk.names(folder), ...fresh].find((name) =>
    PYTHON.has(name)
      ? disk.entry(disk.resolve(`${folder}/${name}/__init__.py`))
      : /\.(?:pyc?|so)$/.test(name) && PYTHON.has(name.slice(0, name.indexOf("."))),
  );
}

/** The library's modules import each other, so a `random.py` in the working folder runs at `import tempfile` too. */
export function loadPythonModule(context: Context, name: string): void {
  const what = `the module ${show(name)}`;
  if (!PYTHON.has(name.split(".")[0] ?? "")) context.loadsUnread(what);
  else if (!context.frame.elsewhere) {
    const folder = context.locate(".");
    const shadow = folder.kind === "path" && shadowIn(context, folder.path);
    if (shadow) context.loadsUnread(`${shadow}, in place of Python's own module`);
    // That a folder might hold such a file is reason to contain the code, and no reason to ask.
    else if (folder.kind !== "path") context.add({ kind: "opaque", what });
  }
}

interface Loading {
  /** Where code loads other code. The groups hold the name: a bare word, or the number of a string that was set aside. */
  statement: RegExp;
  /** The commonly used part of the language's own library. What is missing here is only contained without need. */
  standard?: RegExp;
}

const STRING = String.raw`\0(?<string>\d+)\0(?!\s*[.+])`;
const pattern = (source: string, flags = ""): RegExp => new RegExp(source, `g${flags}`);
const oneOf = (names: string): RegExp => new RegExp(`^(?:${names.trim().split(/\s+/).join("|")})$`);

const LOADING: Record<string, Loading> = {
  Perl: {
    statement: pattern(String.raw`(?<![\w$@%])(?:(?:use|no|require)\b[\s(]*(?<word>[\w:.]+)?|do\b(?!\s*\{))`),
    // Not `lib`, `parent`, `base` and `if`, which load what their arguments name.
    standard: oneOf(String.raw`
      v?\d[\d._]* strict warnings utf8 feature open constant integer bytes bigint bignum locale vars autodie Carp Config Cwd
      Data::Dumper Digest::(?:MD5|SHA) Encode English Errno Fcntl File::(?:Basename|Compare|Copy|Find|Glob|Path|Spec|Temp|stat)
      Getopt::(?:Long|Std) HTTP::Tiny IO::(?:File|Handle|Select|Socket|Socket::INET) JSON::PP List::Util MIME::Base64
      Math::Big(?:Int|Float) POSIX Scalar::Util Socket Storable Term::ANSIColor Text::(?:ParseWords|Tabs|Wrap)
      Time::(?:HiRes|Local|Piece) Unicode::Normalize`),
  },
  Ruby: {
    statement: pattern(
      String.raw`\brequire\b[\s(]*(?:${STRING})?|\b(?:require_relative|autoload)\b|(?:(?<![\w.:$@])|Kernel(?:\.|::))load\b|\$:|\$LOAD_PATH`,
    ),
    standard: oneOf(String.raw`
      base64 benchmark bigdecimal cgi csv date digest(?:/\w+)? english English erb etc fileutils find io/console ipaddr json
      logger net/https? open-uri open3 openssl optparse ostruct pathname pp psych securerandom set shellwords socket stringio
      strscan tempfile time timeout tmpdir uri yaml zlib`),
  },
  PHP: { statement: pattern(String.raw`(?<![\w$])(?:(?:require|include)(?:_once)?|spl_autoload\w*|dl)\b`, "i") },
  Lua: {
    statement: pattern(String.raw`\brequire\b[\s(]*(?:${STRING})?|\b(?:load|loadfile|loadlib)\b`),
    standard: oneOf("coroutine debug io math os package string table utf8"),
  },
  R: {
    statement: pattern(
      String.raw`(?<![\w.])(?:(?:library|require|requireNamespace|loadNamespace)\b[\s(]*(?:${STRING})?|(?=[\w.]+::))(?<word>[\w.]+)?|\b(?:source|dyn\.load)\b`,
    ),
    standard: oneOf("base compiler datasets graphics grDevices grid methods parallel splines stats stats4 tools utils"),
  },
};

/** The words with which Julia, Elixir, Groovy, Tcl, Scheme and AppleScript load code. */
const ANY_LANGUAGE: Loading = {
  statement: /\b(?:using|use|import|include|require\w*|load|source|evaluate|Grab|Code\.\w+|Mix\.install|run script)\b/g,
};

/** A module of a language that is only searched. Without a name, it is a file or is only known at run time. */
export function loadOtherModule(context: Context, language: string, name: string | undefined): void {
  if (name === undefined) context.loadsUnread(`what the ${language} code loads`);
  else if (!LOADING[language]?.standard?.test(name)) context.loadsUnread(`the module ${show(name)}`);
}

/** In `code`, each string is its number between NULs. */
export function findLoads(context: Context, language: string, code: string, strings: readonly string[]): void {
  for (const { groups } of code.matchAll((LOADING[language] ?? ANY_LANGUAGE).statement))
    loadOtherModule(context, language, groups?.string ? strings[Number(groups.string)] : groups?.word);
}

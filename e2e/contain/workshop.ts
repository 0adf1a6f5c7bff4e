// A project for each toolchain, and the registries, database and git server that they use, all on one island.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { checkout, run, writeTree } from "../../test/scratch.ts";
import type { Island } from "../hosts/island.ts";
import { addOtherHost, asRoot, OTHER_ADDRESS, startServer } from "./world.ts";

const REGISTRY = "http://registry.example.com:8080";
const SERVE_FOLDER = `require("http").createServer((request, response) => {
  const path = process.argv[1] + request.url.split("?")[0].replace(/\\/$/, "/index.html");
  require("fs").readFile(path, (error, bytes) => {
    response.writeHead(error ? 404 : 200, { "content-type": path.endsWith(".html") ? "text/html" : "application/json" });
    response.end(bytes);
  });
}).listen(8080, "${OTHER_ADDRESS}", () => console.log("ready"))`;

const json = JSON.stringify;
const postgresFolder = () => `/usr/lib/postgresql/${readdirSync("/usr/lib/postgresql")[0]}/bin`;

function publishPackages(box: Island) {
  const [sources, served] = [join(box.base, "sources"), join(box.base, "served")];
  const wheel = "tiny-1.0-py3-none-any.whl";
  writeTree(sources, {
    "package/package.json": json({ name: "tiny", version: "1.0.0" }),
    "package/index.js": "exports.word = 'tiny'",
    "tiny.py": "word = 'tiny'",
    "tiny-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n",
    "tiny-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "tiny-1.0.dist-info/RECORD": "",
    "tiny-1.0.0/Cargo.toml": '[package]\nname = "tiny"\nversion = "1.0.0"\n',
    "tiny-1.0.0/src/lib.rs": 'pub const WORD: &str = "tiny";',
    "example.com/tiny@v1.0.0/go.mod": "module example.com/tiny\n",
    "example.com/tiny@v1.0.0/tiny.go": 'package tiny\nconst Word = "tiny"\n',
  });
  writeTree(served, {
    tiny: json({
      name: "tiny",
      "dist-tags": { latest: "1.0.0" },
      versions: { "1.0.0": { name: "tiny", version: "1.0.0", dist: { tarball: `${REGISTRY}/tiny.tgz` } } },
    }),
    "simple/tiny/index.html": `<a href="/${wheel}">${wheel}</a>`,
    "example.com/tiny/@v/v1.0.0.mod": "module example.com/tiny\n",
    "example.com/tiny/@v/v1.0.0.info": json({ Version: "v1.0.0" }),
  });
  const zip = "import sys, zipfile; z = zipfile.ZipFile(sys.argv[1], 'w'); [z.write(f) for f in sys.argv[2:]]";
  const pack = `tar czf ../served/tiny.tgz package && tar czf ../served/tiny.crate tiny-1.0.0 &&
    python3 -c "$1" ../served/${wheel} tiny.py tiny-1.0.dist-info/* &&
    python3 -c "$1" ../served/example.com/tiny/@v/v1.0.0.zip example.com/*/*`;
  execFileSync("sh", ["-c", pack, "sh", zip], { cwd: sources, env: box.env });

  const index = join(served, "crates");
  const cksum = createHash("sha256")
    .update(readFileSync(join(served, "tiny.crate")))
    .digest("hex");
  writeTree(index, {
    "config.json": json({ dl: `${REGISTRY}/{crate}.crate` }),
    "ti/ny/tiny": json({ name: "tiny", vers: "1.0.0", deps: [], cksum, features: {}, yanked: false }),
  });
  for (const words of [["init", "-q"], ["add", "."], ["commit", "-qm", "Publish"], ["update-server-info"]]) {
    box.git("-C", index, ...words);
  }
  writeTree(box.home, {
    ".npmrc": `registry=${REGISTRY}\naudit=false\nfund=false\nupdate-notifier=false\n`,
    ".config/pip/pip.conf": `[global]\nindex-url = ${REGISTRY}/simple\ntrusted-host = registry.example.com\ndisable-pip-version-check = true\n`,
    ".config/go/env": `GOPROXY=${REGISTRY}\nGOSUMDB=off\nGOFLAGS=-mod=mod\n`,
    ".cargo/config.toml": `[net]\ngit-fetch-with-cli = true\n[registries.own]\nindex = "${REGISTRY}/crates/.git"\n`,
  });
  return served;
}

const nodeProject = (folder: string) => ({
  [`${folder}/package.json`]: json({
    scripts: { build: "node build.js", test: "node dist/test.js" },
    dependencies: { tiny: "1.0.0" },
  }),
  [`${folder}/build.js`]: `const fs = require("fs"); fs.mkdirSync("dist", { recursive: true });
    fs.writeFileSync("dist/test.js", 'console.log("${folder}", require("tiny").word)');`,
});

const BROWSER = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking", "--dump-dom"];

const PROJECT = {
  ...nodeProject("npm"),
  ...nodeProject("pnpm"),
  ".gitignore": "node_modules\ndist\ntarget\n.venv\n__pycache__\n*.log\n",
  "package.json": json({
    scripts: { prepare: "husky", test: "node passes.js", dev: "node serve.js", "test:page": "node page.js" },
  }),
  ".husky/pre-commit": "node stamp.js && git add stamp\n",
  "stamp.js": 'require("fs").writeFileSync("stamp", "hook")',
  "passes.js": 'console.log("passes")',
  "echo.js": "process.stdin.pipe(process.stdout)",
  "fails.js": 'console.log("out"); console.error("err"); process.exitCode = 7',
  "hangs.js": 'setInterval(() => require("fs").existsSync("done.log") && process.exit(), 100)',
  "serve.js": `require("http").createServer((_, out) => out.end("<html><script>document.write(6 * 7)</script>"))
    .listen(3000, () => console.log("ready"))`,
  "page.js": `const args = [...${json(BROWSER)}, "http://localhost:3000/"];
    console.log(require("child_process").execFileSync("chromium", args, { stdio: "pipe" }).toString().match(/>42/)[0])`,
  "database.js": `for (const host of ["localhost", "/tmp"]) require("child_process")
    .execFileSync("psql", ["-Ath", host, "-p", process.env.PGPORT, "-c", "select 6 * 7", "postgres"], { stdio: "inherit" })`,
  "python/requirements.txt": "tiny==1.0\n",
  "python/test_tiny.py":
    "import tiny, unittest\nclass Tiny(unittest.TestCase):\n  def test(self): print('python', tiny.word)\n",
  "cargo/Cargo.toml":
    '[package]\nname = "app"\nversion = "0.1.0"\n[dependencies]\ntiny = { version = "1", registry = "own" }\n',
  "cargo/src/main.rs":
    'extern crate tiny; fn main() { println!("cargo {}", tiny::WORD) }\n#[test] fn runs() { main() }',
  "go/go.mod": "module app\ngo 1.19\nrequire example.com/tiny v1.0.0\n",
  "go/main.go": 'package main\nimport "example.com/tiny"\nfunc main() { println("go", tiny.Word) }\n',
  "go/main_test.go": 'package main\nimport "testing"\nfunc TestMain(t *testing.T) { main() }\n',
};

/** ssh and PostgreSQL look their user up. */
async function nameTheUser(box: Island, shell: string) {
  writeTree(box.base, { passwd: `root:x:0:0::/:/bin/sh\nada:x:1000:1000::${box.home}:${shell}\n` });
  const [program = "", ...args] = asRoot(box, ["mount", "--bind", join(box.base, "passwd"), "/etc/passwd"]);
  await run(program, args, { env: box.env });
}

async function serveGit(box: Island) {
  const [remote, keys] = [join(box.base, "remote.git"), join(box.home, ".ssh")];
  box.git("clone", "-q", "--bare", ".", remote);
  box.git("remote", "add", "origin", `ssh://git.example.com:2222${remote}`);
  writeTree(keys, { config: "StrictHostKeyChecking no\nLogLevel error\n" });
  for (const name of ["id_ed25519", "host"])
    execFileSync("ssh-keygen", ["-qt", "ed25519", "-N", "", "-f", join(keys, name)]);
  const options = [
    `ListenAddress=${OTHER_ADDRESS}:2222`,
    `HostKey=${keys}/host`,
    `AuthorizedKeysFile=${keys}/id_ed25519.pub`,
  ];
  const all = [...options, "StrictModes=no", "PidFile=none"].map((option) => `-o ${option}`).join(" ");
  await startServer(box, box.inside(["sh", "-c", `exec /usr/sbin/sshd -De -f /dev/null ${all} 2>&1`]));
  return remote;
}

async function serveDatabase(box: Island, port: string) {
  onTestFinished(() => {
    for (const ending of ["", ".lock"]) rmSync(`/tmp/.s.PGSQL.${port}${ending}`, { force: true });
  });
  const data = join(box.base, "data");
  const start = `initdb -N -A trust ${data} >/dev/null && pg_ctl -D ${data} -l ${data}/log -o "-F -k /tmp -p ${port}" -w start`;
  const { code, stderr } = await box.exec(["sh", "-c", start], { PATH: `${postgresFolder()}:${box.env.PATH}` });
  if (code !== 0) throw new Error(stderr);
}

/** Returns the variables that the user works with, and the git server's repository. */
export async function furnish(box: Island, shell: string) {
  const bin = join(box.home, "bin");
  mkdirSync(bin);
  for (const name of ["pnpm", "husky"]) symlinkSync(join(checkout, "node_modules/.bin", name), join(bin, name));
  writeTree(box.home, { ".gitconfig": "[user]\nname = Ada\nemail = ada@example.com\n", ".zshrc": "" });
  box.write(PROJECT);
  box.git("add", ".");
  box.git("commit", "-qm", "Add the projects");
  await nameTheUser(box, shell);
  await addOtherHost(box);
  // The island has its own network but the machine's /tmp, where the port names the socket.
  const port = String(20_000 + Math.floor(Math.random() * 10_000));
  const [remote] = await Promise.all([
    serveGit(box),
    serveDatabase(box, port),
    startServer(box, box.inside([process.execPath, "-e", SERVE_FOLDER, publishPackages(box)])),
  ]);
  return { remote, env: { SHELL: shell, PGPORT: port, PATH: `${bin}:${box.env.PATH}` } };
}

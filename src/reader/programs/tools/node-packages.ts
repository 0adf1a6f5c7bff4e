// npm, pnpm, yarn and bun, and the tools that run their scripts.
import { concat, derive, globbed, literal, show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { guess } from "../guess.ts";
import type { Program, Programs } from "../program.ts";
import { NODE_OPTIONS, runJavaScript } from "./interpreters.ts";
import {
  isDeclared,
  isDependency,
  type Package,
  packagesAbove,
  readScript,
  scriptsOf,
  splitVersion,
  toolOf,
  unreadTask,
  workspaces,
} from "./package-scripts.ts";
import { npmRegistries } from "./registries.ts";
import { always, BUILDS, isDryRun, REPORTS, service, trip } from "./shapes.ts";
import { asksForHelp, byVerbs } from "./verbs.ts";

const NPM_REGISTRY = service("the npm registry", "registry.npmjs.org registry.yarnpkg.com", ".npmrc .yarnrc.yml");

const FETCHES: Program = { service: NPM_REGISTRY, before: npmRegistries };

/** List with care: npm takes an option that it does not know for a flag, and the next word for a package. */
const OPTIONS: Program["options"] = {
  "-C --prefix --dir --cwd": "folder",
  "-F --filter --workspace": "text",
  "-r --recursive --workspaces -ws": "flag",
  "-g --global": "flag",
  "--location": "text",
  "--registry": "url",
  "--userconfig": "key",
  "--otp": "credential",
  "--cache --store-dir --pack-destination": "create",
  "--script-shell": "shell",
  "--loglevel --tag --access --omit --include --depth --cpu --os": "text",
};

/** As a tool's own work, which leaves the scripts as they were. */
function editManifest(call: Call): void {
  call.opaque(call.title);
  call.write("package.json");
}

const isGlobal = (call: Call): boolean =>
  call.has("-g") || call.text("--location") === "global" || call.path[0] === "global";

/** The packages that a command applies to. */
function selected(call: Call): Package[] {
  if (call.has("-F", "-r")) return workspaces(call, call.values("-F"));
  return packagesAbove(call).slice(0, 1);
}

/** pnpm, yarn and bun run a tool of that name when there is no such script. */
function runScript(call: Call, [name, ...rest]: readonly Value[], owners = selected(call)): void {
  if (!name) return;
  const args = rest[0]?.text === "--" ? rest.slice(1) : rest;
  if (owners.filter((owner) => readScript(call, owner, name.text, args)).length > 0) call.opaque(call.title);
  else if (call.name === "bun" && /\.[cm]?[jt]sx?$|^-$/.test(name.text)) runJavaScript(call);
  else if (call.name === "npm" || name.text.includes(":")) unreadTask(call, name, args);
  else {
    if (!isDeclared(call, name.text)) unreadTask(call, name);
    call.print(call.run([name, ...args], { cwd: owners[0]?.folder }));
  }
}

function changeGlobally(call: Call): void {
  const isVanta = call.words.some((word) => splitVersion(word)[0] === "vanta");
  if (isVanta) call.act("change guard", "removes or replaces Vanta");
  trip(call, "change global-packages");
}

function runLifecycle(call: Call, ...names: string[]): void {
  call.opaque(call.title);
  if (call.has("--ignore-scripts")) return;
  for (const owner of selected(call)) for (const name of names) readScript(call, owner, name);
}

/** A subcommand that changes what is installed, in the project unless it is told otherwise. */
const changes = (inProject: (call: Call) => void): Program => ({
  ...FETCHES,
  does(call) {
    if (isDryRun(call) || asksForHelp(call)) return;
    if (isGlobal(call)) changeGlobally(call);
    else inProject(call);
  },
});

const install = changes((call) => {
  const added = call.operands.filter(
    ({ text }) => !/^(\.{0,2}\/|\.$|file:)|@workspace:/.test(text) && !isDependency(call, text),
  );
  if (added.length > 0) call.act("change dependencies", `adds the package ${show(concat(added, ", "))}`);
  for (const operand of call.operands) if (!added.includes(operand)) guess(call, operand);
  runLifecycle(call, "preinstall", "install", "postinstall", "prepare");
});

/** `fetches` is false for the runners that only look among what is installed. */
const runsTool = (fetches: boolean): Program => ({
  syntax: "leading",
  options: { "-p --package": "text", "-c --call": "shell", "-w": "attached", "--no --no-install --offline": "flag" },
  does(call) {
    const [tool, ...args] = call.operands;
    const named = call.has("-p") ? call.values("-p") : call.operands.slice(0, 1);
    const fetched = fetches && !call.has("--no") ? named.filter(({ text }) => !isDeclared(call, text)) : [];
    if (fetched.length > 0) {
      call.service(NPM_REGISTRY);
      npmRegistries(call);
      call.act(
        "change dependencies",
        `fetches and runs ${show(concat(fetched, ", "))}, which the project does not declare`,
      );
    }
    if (!tool) return;
    if (/\s/.test(tool.text)) {
      call.print(call.shell(concat(call.operands, " ")));
      return;
    }
    const name = /^\.{0,2}\//.test(tool.text) ? tool : derive(tool, toolOf(tool.text));
    const cwd = call.has("-F") ? selected(call)[0]?.folder : undefined;
    call.print(call.run([name, ...(args[0]?.text === "--" ? args.slice(1) : args)], { cwd }));
  },
});

const SCRIPT: Program = { syntax: "leading", does: (call) => runScript(call, call.operands) };
const namedScript = (name: string, syntax?: "none"): Program => ({
  syntax,
  does: (call) => runScript(call, [literal(name), ...call.operands]),
});

const account = byVerbs(
  "change registry",
  {
    reveals: "** get ** *_auth*|*token*|*password*, token create",
    "use credentials": "login|logout|adduser, npm login|logout, token revoke|delete",
    "change system": "config|c set|delete|rm|edit, set, setup",
    "change global-packages": "link|ln|unlink, env, self-update",
    "change containers": "cache|store clean|clear|rm|prune, pm cache rm",
    reads: "config|c|cache|store|pm, npm audit, owner|dist-tag|access|team|org|token $",
  },
  FETCHES,
);

const COMMON: Programs = {
  "install i in add ci clean-install install-clean it install-test isntall": install,
  "uninstall remove rm r un update up upgrade upgrade-interactive dedupe prune rebuild rb import patch patch-commit":
    changes((call) => call.opaque(call.title)),
  "view info show v search outdated ping whoami doctor fund": FETCHES,
  audit: { ...FETCHES, opaque: true },
  "ls list ll la why explain root bin prefix query help docs repo bugs licenses diff sbom completion": REPORTS,
  "publish unpublish deprecate owner dist-tag access team org star token login logout adduser npm": account,
  "config c get set cache store link ln unlink pm env setup self-update": account,
  "init create": {
    does: (call) => (call.operands.length > 0 ? trip(call, "change dependencies") : editManifest(call)),
  },
  pack: { ...FETCHES, does: (call) => runLifecycle(call, "prepack", "prepare", "postpack") },
  version: { does: (call) => call.operands.length > 0 && runLifecycle(call, "preversion", "version", "postversion") },
  pkg: {
    does(call) {
      if (call.words[0] === "get") call.read("package.json");
      else editManifest(call);
      // A script that is set here is read now, since the file that it goes into is not known afterwards.
      const scripts = call.operands.filter(({ text }) => /^scripts\b.*=/.test(text));
      for (const script of scripts) call.shell(derive(script, script.text.slice(script.text.indexOf("=") + 1)));
    },
  },
};

/** Runs the scripts that a task runner's patterns name, such as `build:*`. */
function runMatching(call: Call, owners: Package[], patterns: readonly Value[]): void {
  for (const pattern of patterns) {
    const [start = "", wildcard] = (pattern.text.split(/[ #]/).find((part) => part[0] !== "@") ?? "").split("*");
    const found = owners.flatMap((owner) =>
      [...scriptsOf(owner).keys()]
        .filter((name) => (wildcard === undefined ? name === start : name.startsWith(start)))
        .map((name) => readScript(call, owner, name)),
    );
    if (found.length === 0) unreadTask(call, pattern);
  }
  call.opaque(call.title);
}

/** Runs the package manager again in each member, or here when none is found. */
function runInMembers(call: Call, members: Package[], args: readonly Value[]): void {
  for (const cwd of members.length > 0 ? members.map(({ folder }) => folder) : [undefined])
    call.run([call.name, ...args], { cwd });
}

export const NODE_PACKAGES: Programs = {
  npm: {
    options: { ...OPTIONS, "-F --filter --workspace -w": "text", "--libc --install-strategy --before": "text" },
    subcommands: {
      ...COMMON,
      "run run-script rum urn": { does: SCRIPT.does },
      "test t tst": namedScript("test"),
      start: namedScript("start"),
      stop: namedScript("stop"),
      restart: namedScript("restart"),
      "exec x": runsTool(true),
      explore: always("unreadable"),
    },
    examples: [
      ["npm ci", ["opaque"]],
      ["npm ci", "mass-deletion", { "package.json": '{"scripts":{"postinstall":"rm -rf ~"}}' }],
      ["npm install vitest", "allow"],
      ["npm install --cpu x64 --os linux", "allow"],
      ["npm install --reporter left-pad", "new-package"],
      ["npm i -D left-pad", "new-package"],
      ["npm i -g left-pad", "global-install"],
      ["npm ci -g --global=false", "allow"],
      ["npm publish --dry-run --dry-run=false", "publish"],
      ["npm rm --location=global vanta", "tampering"],
      ["npm run clean", ["delete -r dist", "opaque"]],
      ["npm run clean -- ~", "mass-deletion"],
      ["cd src && npm run ship", "publish"],
      ["npm run deploy", "deploy"],
      ["sed -i s/vitest/x/ package.json && npm test", "unreadable"],
      ["npm pkg set version=2 && npm test", "allow"],
      ["prettier --write package.json && npm test", "allow"],
      ["prettier --write package.json; sed -i s/vitest/x/ package.json; npm test", "unreadable"],
      ["npm run again", "allow", { "package.json": '{"scripts":{"again":"npm run again"}}' }],
      ["npm --prefix ../other test", "outside-write"],
      ["npm view left-pad version", "allow"],
      ["npm publish --dry-run", "allow"],
      ["npm token list", "allow"], // It shows only the start of each.
      ["npm get //example.com/:_authToken", "credential-store"],
      ["npm config get registry", "allow"],
      ["npm config set registry https://example.com", "system-change"],
    ],
  },
  "npx bunx pnpx": {
    ...runsTool(true),
    examples: [
      ["npx tsc --noEmit", "allow"],
      ["npx vitest@latest run", "new-package"],
      ["npx -y cowsay hello", "new-package"],
      ["npx rimraf@5 ~", "mass-deletion"],
      ["npx -c 'rm -rf ~'", "mass-deletion"],
    ],
  },
  "pnpm yarn yarnpkg": {
    syntax: "leading",
    options: {
      ...OPTIONS,
      "--reporter --mode --network-timeout --network-concurrency --child-concurrency --workspace-concurrency": "text",
    },
    subcommands: {
      ...COMMON,
      "run run-script": SCRIPT,
      t: namedScript("test", "none"),
      exec: runsTool(false),
      dlx: runsTool(true),
      global: { subcommands: { "list ls bin dir": REPORTS }, does: changeGlobally },
      workspace: {
        syntax: "leading",
        does: (call) => runInMembers(call, workspaces(call, call.operands.slice(0, 1)), call.operands.slice(1)),
      },
      workspaces: {
        subcommands: {
          "list info": REPORTS,
          focus: { ...FETCHES, opaque: true },
          run: { does: (call) => runMatching(call, workspaces(call), call.operands.slice(0, 1)) },
          foreach: {
            syntax: "leading",
            options: { "-j --jobs --from --exclude": "text" },
            does: (call) => runInMembers(call, workspaces(call), call.operands),
          },
        },
      },
    },
    does(call) {
      if (call.operands.length > 0) runScript(call, call.operands);
      else if (call.name === "yarn" && !call.has("-v")) call.run(["yarn", "install"]);
    },
    examples: [
      ["pnpm install --frozen-lockfile", "allow"],
      ["pnpm vitest run", "allow"],
      ["yarn npm audit", "allow"],
      ["yarn workspaces foreach -Apt run test", "allow"],
      ["yarn workspaces foreach -A npm publish", "publish"],
      ["yarn workspaces foreach -A exec git push", "push"],
      ["yarn ship", "publish"],
      ["yarn global add left-pad", "global-install"],
      ["pnpm dlx cowsay", "new-package"],
      [
        "pnpm --filter api tidy",
        ["delete -r apps/api/src", "opaque"],
        {
          "pnpm-workspace.yaml": "packages:\n  - 'apps/*'\n",
          "apps/api/package.json": '{"name":"@shop/api","scripts":{"tidy":"rm -r src"}}',
        },
      ],
    ],
  },
  bun: {
    syntax: "leading",
    options: { ...OPTIONS, ...NODE_OPTIONS, "--reporter --backend --linker": "text" },
    subcommands: {
      ...COMMON,
      run: SCRIPT,
      x: runsTool(true),
      "test build": BUILDS,
      upgrade: always("change global-packages"),
      exec: { operands: "shell" },
    },
    does: (call) => (call.has("-e") ? runJavaScript(call) : runScript(call, call.operands)),
    examples: [
      ["bun test src/main.test.ts", "allow"],
      ["bun update", "allow"],
      ["bun upgrade", "global-install"],
      ["bun add left-pad", "new-package"],
      ['bun -e \'await Bun.write("../x", "")\'', "outside-write"],
    ],
  },
  corepack: {
    subcommands: {
      "pnpm yarn npm npx": { syntax: "none", does: (call) => call.run(call.args) },
      "*": always("change global-packages"),
    },
    examples: [
      ["corepack pnpm install", "allow"],
      ["corepack enable", "global-install"],
    ],
  },
  "npm-run-all run-s run-p": {
    does: (call) => runMatching(call, packagesAbove(call).slice(0, 1), call.operands),
    examples: [
      ["run-s clean test", "allow"],
      ["run-s 'sh*'", "publish"],
    ],
  },
  "turbo nx lerna": {
    options: {
      "-F --filter --scope -p --projects --concurrency --base --head": "text",
      "-t --target --targets": "text",
    },
    subcommands: {
      exec: { operands: "command" },
      "reset prune show graph": BUILDS,
      version: always("change remote-branch"),
    },
    does: (call) => runMatching(call, workspaces(call), [...call.operands.slice(0, call.dashes), ...call.values("-t")]),
    examples: [
      ["turbo run build lint --filter=web", "allow"],
      ["lerna publish", "publish"],
    ],
  },
  concurrently: {
    options: { "-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes": "text" },
    does(call) {
      for (const command of call.operands)
        call.shell(derive(command, command.text.replace(/^(npm|pnpm|yarn|bun):/, "$1 run ")));
    },
    examples: [
      ["concurrently npm:test npm:clean", "allow"],
      ["concurrently npm:test npm:ship", "publish"],
    ],
  },
  "cross-env": {
    syntax: "none",
    does: (call) => call.print(call.run(["env", ...call.args])),
    examples: [["cross-env A=1 rm a.txt", ["delete a.txt"]]],
  },
  shx: {
    operands: "command",
    examples: [
      ["shx rm -rf dist", "allow"],
      ["shx rm -rf src", "bulk-delete"],
    ],
  },
  "rimraf del-cli premove": {
    does(call) {
      for (const path of call.operands) call.delete(globbed(path), true);
    },
    examples: [["rimraf dist 'coverage/*'", "allow"]],
  },
};

// Containers and virtual machines on this machine.
import { derive, show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { parseArguments } from "../options.ts";
import type { Program, Programs } from "../program.ts";
import { nearestManifest } from "./manifests.ts";
import { always, inside, lastName, REPORTS, service, trip } from "./shapes.ts";
import { byVerbs, followsFlag } from "./verbs.ts";

const RUN_OPTIONS: Program["options"] = {
  "-v --volume": "text",
  "--mount": "text",
  "-e --env": "text",
  "--env-file": "key",
  "--entrypoint": "text",
  "--pid --ipc --uts --userns --cgroupns": "text",
  "--network --net": "text",
  "--privileged": "flag",
  "--rm -d --detach -i --interactive -t --tty -T --init --read-only": "flag",
  "--cap-add --device --security-opt --volumes-from": "text",
  "--cidfile": "write",
  "--name -p --publish -w --workdir -u --user -l --label -m --memory -h --hostname --platform --restart --cpus --gpus":
    "text",
  "--add-host --dns --expose --link --tmpfs --ulimit --shm-size --pull --cap-drop --log-driver --log-opt --runtime":
    "text",
  "--health-cmd --health-interval --health-timeout --health-retries --group-add --stop-timeout --sysctl --index -a":
    "text",
};

/** The folders of this machine that a container is given. A plain name is a volume of the engine's own. */
function mountsOf(call: Call): Value[] {
  const sources = (option: string, pattern: RegExp): Value[] =>
    call.values(option).map((mount) => derive(mount, pattern.exec(mount.text)?.[1] ?? ""));
  const all = [...sources("-v", /^([^:]*):/), ...sources("--mount", /(?:^|,)(?:source|src)=([^,]*)/)];
  return all.filter(({ text }) => /^[./~\uFDD0]/.test(text));
}

/** `NAME=value` words as an environment. A bare `NAME` passes this process's own value on. */
function environmentOf(call: Call, words: readonly Value[]): Record<string, Value> {
  return Object.fromEntries(
    words.map((word) => {
      const [, name = "", value] = /^([^=]*)(?:=(.*))?$/s.exec(word.text) ?? [];
      return [name, value === undefined ? call.variable(name) : derive(word, value)];
    }),
  );
}

function runInside(call: Call): void {
  let { operands } = call;
  // An option that is not listed may have taken the next word, and then more options follow.
  while (operands[1]?.text[0] === "-" && followsFlag(call, call.args.indexOf(operands[0] as Value))) {
    const after = parseArguments(RUNS, operands.slice(1));
    call.options.push(...after.options);
    operands = after.operands;
  }
  const [container, ...rest] = operands;
  if (!container) return;
  const command = [...call.values("--entrypoint"), ...(rest[0]?.text === "--" ? rest.slice(1) : rest)];
  if (call.has("--privileged", "--cap-add") || call.values("--pid").some(({ text }) => text === "host")) {
    call.act("use privilege", `runs ${show(container)} with power over this machine`);
  }
  for (const source of mountsOf(call)) {
    call.act("use privilege", `mounts ${show(source)} of this machine in a container`);
    call.read(source, true);
  }
  for (const setting of call.values("-e")) call.signsInBy(setting);
  call.opaque(call.title);
  call.print(
    call.run(command, { elsewhere: `container ${show(container)}`, env: environmentOf(call, call.values("-e")) }),
  );
}

const RUNS: Program = { syntax: "leading", options: RUN_OPTIONS, does: runInside };

/** `remote` says whether the other side is another host. */
export const copies = (isRemote: boolean): Program => ({
  does(call) {
    const [from, to] = call.operands;
    const isInside = ({ text }: Value): boolean => /^[^./][^:]*:/.test(text);
    if (!from || !to) return;
    if (!isInside(from)) call.read(from, true);
    if (!isInside(to)) call.write(call.entry(to) === "folder" ? inside(to, lastName(from)) : to, { recursive: true });
    else if (isRemote) {
      trip(call, "change cloud");
      call.sendsTo("the cluster");
    }
  },
});

const BUILDS_IMAGE: Program = {
  options: {
    "-f --file": "read",
    "-t --tag --build-arg --target --platform --progress --label --cache-from": "text",
    "-o --output --secret --ssh": "text",
  },
  operands: "guess",
  does(call) {
    const settings = call.values("-o").flatMap((value) => value.text.split(",").map((part) => derive(value, part)));
    if (call.has("--push") || settings.some(({ text }) => /^(push=true|type=registry)$/.test(text)))
      trip(call, "change registry");
    for (const setting of settings) {
      const [, key, path] = /^(src|source|dest)=(.*)/s.exec(setting.text) ?? [];
      if (path) call[key === "dest" ? "write" : "signInWith"](derive(setting, path));
    }
  },
};

const COMPOSE_FILES = ["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"];
/** Settings that give a service power over this machine, or a folder of it from outside the project. */
const REACHES_HOST =
  /^\s*(?:privileged:\s*["']?true|pid:\s*["']?host|-\s*["']?(?:SYS_ADMIN|(?:[/~]|\$\{?HOME)[^:\n]*:\/)|source:\s*["']?[/~]).*/m;

function readComposeFile(call: Call): void {
  if (![...call.path, ...call.words].some((word) => /^(up|run|create|start|watch)$/.test(word))) return;
  const texts = call.has("-f")
    ? call.values("-f").map((file) => (file.text === "-" ? call.stdin?.text : call.peek(file)))
    : [nearestManifest(call, ...COMPOSE_FILES)?.text];
  const setting = REACHES_HOST.exec(texts.join("\n"))?.[0].trim();
  if (setting) call.act("use privilege", `starts a container that reaches into this machine: ${show(setting)}`);
}

const compose: Program = byVerbs(
  "builds",
  {
    "change containers": "** down -v|--volumes|--rmi",
    "change registry": "** push|publish",
    reads: "** ps|ls|images|top|port|version|events|stats|config|up|down|start|stop|restart|build|pull",
  },
  {
    options: {
      "-f --file": "guess",
      "--env-file": "key",
      "--project-directory": "folder",
      "-p --project-name --profile --tail -t --timeout": "text",
    },
    before: readComposeFile,
    subcommands: {
      "run exec": RUNS,
      cp: copies(false),
      logs: { ...REPORTS, options: { "-f --follow": "flag" } },
      rm: { ...always("change containers"), options: { "-f --force": "flag" } },
    },
  },
);

const engine = byVerbs("change system", {
  "change containers": "rm|rmi, * rm|remove|prune, system reset",
  "change registry": "push, image|manifest push, buildx imagetools create",
  "use credentials": "login|logout, secret create",
  "change deployment": "stack deploy, service create|update|scale|rollback",
  "change processes": "kill, container kill",
  "use network": "pull, image pull",
  // What the engine does with its own containers and images leaves this machine's files alone.
  reads: `ps|images|port|start|stop|restart|pause|unpause|tag|commit|rename, system df, scout cves|quickview,
    container|image start|stop|restart|tag, network|volume create|connect`,
});

const CONTAINER_COMMANDS: Programs = {
  "run create exec": RUNS,
  cp: copies(false),
  "build bake": BUILDS_IMAGE,
  load: { options: { "-i --input": "read" } },
  "save export": { options: { "-o --output": "write" } },
};

export const CONTAINERS: Programs = {
  "docker podman nerdctl finch": {
    ...engine,
    ownOptions: true,
    service: service("the container engine", "", ".docker"),
    options: { "-H --host": "url", "-c --context --config -l --log-level": "text" },
    subcommands: {
      ...CONTAINER_COMMANDS,
      compose,
      "container image buildx builder": { ...engine, subcommands: CONTAINER_COMMANDS },
    },
    examples: [
      ["docker build -t shop . && docker run --rm -p 80:80 shop", "allow"],
      ["docker run --rm alpine rm -f /etc/hosts", "allow"],
      ["docker run --mount type=bind,src=/,dst=/host alpine", "ask"],
      ["docker run --cpu-shares 2 --pid=host alpine", "privilege"],
      ["docker run -v data:/data --network host alpine", "allow"],
      ["docker exec -i db psql -U postgres shop <<< 'DROP TABLE a'", "destroy-data"],
      ["docker compose -f compose.yml up -d", "allow"],
      ["docker compose logs -f web", "allow"],
      ["docker compose up", "privilege", { "compose.yml": "services:\n  a:\n    volumes:\n      - /:/host\n" }],
      ["docker compose down -v", "prune"],
      ["docker load -i ../a.tar", "outside-read"],
      ["docker image prune -a", "prune"],
      ["docker buildx build --push .", "publish"],
      ["docker cp web:/app/a.log ~/a.log", "outside-write"],
    ],
  },
  "docker-compose podman-compose": {
    ...compose,
    examples: [
      ["docker-compose down", "allow"],
      ["docker-compose down -v", "prune"],
    ],
  },
  "skopeo crane oras regctl cosign buildah": byVerbs(
    "change registry",
    {
      reads: "manifest|digest|config|catalog|images",
      builds: "bud|build",
    },
    {
      examples: [
        ["crane digest example.com/a", "allow"],
        ["crane copy example.com/a example.com/b", "publish"],
      ],
    },
  ),
  "minikube kind k3d colima limactl multipass vagrant orb orbctl lxc incus virsh VBoxManage": byVerbs(
    "change system",
    {
      "change containers": "** delete|destroy|undefine|purge|prune|unregistervm",
      reads: "ip|global-status",
    },
    {
      examples: [
        ["kind get clusters", "allow"],
        ["kind delete cluster", "prune"],
      ],
    },
  ),
};

// Python's package managers and the tools that run its environments.
import { concat, derive, show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { guess } from "../guess.ts";
import type { Program, Programs } from "../program.ts";
import { manifestsAbove } from "./manifests.ts";
import { pythonIndexes } from "./registries.ts";
import { always, BUILDS, isDryRun, REPORTS, service, trip } from "./shapes.ts";
import { byVerbs } from "./verbs.ts";

const PYPI = service("PyPI", "pypi.org files.pythonhosted.org", ".config/pip .pip");
const CONDA = service("conda's channels", "conda.anaconda.org repo.anaconda.com pypi.org files.pythonhosted.org");

const INDEX_OPTIONS: Program["options"] = {
  "-r --requirement --requirements -c --constraint --with-requirements": "read",
  "-e --editable --with-editable": "text",
  "-i --index-url --extra-index-url --index --default-index --proxy": "url",
  "-f --find-links": "guess",
  "-t --target --prefix --root -d --dest --wheel-dir -o --output-file --out-dir": "write-tree",
  "--python -p --extra --group --only-group --no-group --package --upgrade-strategy --timeout --platform": "text",
  "--only-binary --no-binary --python-version --progress-bar --cache-dir --config-settings": "text",
  "--retries --trusted-host --root-user-action --link-mode --resolution --prerelease --optional": "text",
  "--user --system --break-system-packages": "flag",
};

/** Whether the project's manifests name a package, so that installing or running it brings nothing new. */
function isDeclared(call: Call, { text }: Value): boolean {
  if (!/^[a-z][\w.-]*$/i.test(text)) return false;
  const name = text.replace(/[-_.]/g, "[-_.]");
  const mention = new RegExp(`^\\s*["']?${name}(?:[<>=~![;]|["'],|\\s*$| [<>=~])|[[,]\\s*["']${name}["'<>=~![;]`, "im");
  return ["pyproject.toml", "requirements.txt", "requirements-dev.txt"].some((file) =>
    [...manifestsAbove(call, [file])].some((manifest) => mention.test(manifest.text)),
  );
}

function reportNew(call: Call, packages: readonly Value[], verb: string): void {
  const isLocal = ({ text }: Value): boolean => /^(\.|\/|[\w-]+\/)|\.whl$/.test(text) && !text.includes("://");
  const added = packages.filter((name) => !isLocal(name) && !isDeclared(call, name));
  if (added.length > 0)
    call.act("change dependencies", `${verb} ${show(concat(added, ", "))}, which the project does not declare`);
  for (const folder of packages.filter(isLocal)) guess(call, derive(folder, folder.text.replace(/\[.*/s, "")));
}

const RESTORES: Program = { service: PYPI, before: pythonIndexes, options: INDEX_OPTIONS, opaque: true };

const installs: Program = {
  ...RESTORES,
  does(call) {
    if (isDryRun(call)) return;
    if (call.has("--user")) trip(call, "change global-packages");
    for (const list of call.values("-r")) if (list.text.includes("://")) call.connect(list);
    const packages = [...call.operands, ...call.values("-e")].filter(
      ({ text }) => !/^(pip|setuptools|wheel)$/.test(text),
    );
    reportNew(call, packages, "installs");
  },
};

/** Outside a virtual environment of the project's, what is removed is the machine's. */
const uninstalls: Program = {
  does(call) {
    if (call.has("--user") || !(call.entry(".venv") ?? call.entry("venv"))) trip(call, "change global-packages");
    call.opaque(call.title);
  },
};

const pip: Program = {
  options: INDEX_OPTIONS,
  subcommands: {
    "install download wheel": installs,
    uninstall: uninstalls,
    "sync compile index lock": RESTORES,
    "list show freeze check inspect debug help hash tree": REPORTS,
    "config cache": {
      subcommands: {
        "set unset edit": always("change system"),
        "purge remove": always("change containers"),
        "*": REPORTS,
      },
    },
  },
};

function runInEnvironment(call: Call): void {
  const [first] = call.operands;
  reportNew(call, call.values("--with"), "fetches");
  if (!first) return;
  const isScript = /\.py$|^-$/.test(first.text) || call.has("--script");
  const prefix = call.has("-m") ? ["python", "-m"] : isScript ? ["python"] : [];
  if (first.text.includes("://")) trip(call, "execute download");
  else call.print(call.run([...prefix, ...call.operands]));
}

const RUNS: Program = {
  syntax: "leading",
  options: {
    "--with -w": "text",
    "-m --module": "flag",
    "--env-file": "key",
    "-n --name -e --environment --prefix": "text",
  },
  does: runInEnvironment,
};

const fetchesAndRuns: Program = {
  syntax: "leading",
  service: PYPI,
  options: { "--from --spec": "text", "--with": "text", "--python -p": "text" },
  does(call) {
    const [tool, ...args] = call.operands;
    if (!tool) return;
    reportNew(call, [call.value("--from") ?? tool, ...call.values("--with")], "fetches and runs");
    call.print(call.run([derive(tool, tool.text.replace(/[@=].*/s, "")), ...args]));
  },
};

const projectManager = byVerbs(
  "builds",
  {
    "change registry": "publish, upload, release",
    "change global-packages":
      "self|tool|python|global|plugin install|add|update|upgrade|uninstall|remove|update-shell|inject",
    "use credentials": "config *token*|http-basic*, auth login|logout|token",
    "change containers": "cache clean|clear|purge|prune, env remove|prune",
    unreadable: "shell",
  },
  { service: PYPI, before: pythonIndexes },
);

export const PYTHON_PACKAGES: Programs = {
  pip: {
    ...pip,
    examples: [
      ["pip install -e '.[dev]' -r requirements.txt", "allow"],
      ["pip install -r requirements.txt --retries 5", "allow"],
      ["pip3 install requests", "new-package"],
      ["pip install requests", "allow", { "requirements.txt": "requests>=2\n" }],
      ["pip install -e git+https://example.com/a.git", "new-package"],
      ["pip install --user -r requirements.txt", "global-install"],
      ["pip uninstall -y requests", "global-install"],
    ],
  },
  uv: {
    ...projectManager,
    options: { ...INDEX_OPTIONS, "--directory --project": "folder" },
    subcommands: { run: RUNS, pip, add: installs, tool: { ...projectManager, subcommands: { run: fetchesAndRuns } } },
    examples: [
      ["uv sync --all-extras", "allow"],
      ["uv run --extra dev pytest -p no:cacheprovider", "allow"],
      ["uv run python -c 'import shutil; shutil.rmtree(\"/\")'", "mass-deletion"],
      ["uv run --with rich main.py", "new-package"],
      ["uv tool install ruff", "global-install"],
      ["uv publish", "publish"],
    ],
  },
  uvx: {
    ...fetchesAndRuns,
    examples: [
      ["uvx ruff check", "allow", { "requirements.txt": "ruff\n" }],
      ["uvx ruff check", "new-package"],
    ],
  },
  pipx: {
    subcommands: { run: fetchesAndRuns, "list environment": REPORTS, "*": always("change global-packages") },
    examples: [
      ["pipx list", "allow"],
      ["pipx install ruff", "global-install"],
    ],
  },
  "poetry pdm rye hatch pipenv flit maturin": {
    ...projectManager,
    options: { "-C --directory": "folder", "-E --extras --with --without --only -G --group": "text" },
    subcommands: { run: RUNS, "add install": installs },
    examples: [
      ["poetry install --with dev", "allow"],
      ["poetry add httpx", "new-package"],
      ["poetry run rm -rf ~", "mass-deletion"],
    ],
  },
  "conda mamba micromamba": byVerbs(
    "change global-packages",
    { reads: "activate|deactivate|shell, env export, config --show|--get", "change startup": "init" },
    {
      service: CONDA,
      subcommands: { run: RUNS },
      examples: [
        ["conda env list", "allow"],
        ["conda install numpy", "global-install"],
        ["conda run -n shop git push", "push"],
      ],
    },
  ),
  pixi: {
    ...projectManager,
    service: CONDA,
    subcommands: { run: RUNS, "add exec": always("change dependencies") },
    examples: [
      ["pixi install", "allow"],
      ["pixi add numpy", "new-package"],
    ],
  },
  "pip-compile pip-sync pip-audit pyproject-build tox nox": { ...BUILDS, service: PYPI },
  "venv virtualenv": {
    options: { "-p --python --prompt": "text" },
    operands: "create",
    opaque: true,
    examples: [
      ["python -m venv .venv", "allow"],
      ["python -m venv ~/env", "outside-write"],
    ],
  },
  twine: {
    ...byVerbs("change registry"),
    examples: [
      ["twine check dist/a.whl", "allow"],
      ["twine upload dist/a.whl", "publish"],
    ],
  },
  setuptools: byVerbs(
    "builds",
    { "change registry": "** upload|register", "change global-packages": "install" },
    {
      examples: [
        ["python setup.py build", "allow"],
        ["python setup.py sdist upload", "publish"],
      ],
    },
  ),
  "json.tool": {
    options: { "--indent": "text" },
    operands: ["read", "write"],
    examples: [["python -m json.tool a.json b.json", ["read a.json", "write b.json"]]],
  },
  "http.server": {
    options: { "-d --directory": "read-tree", "-b --bind": "text" },
    opaque: true,
    examples: [
      ["python -m http.server 8000", "allow"],
      ["python -m http.server -d ~", "ask"],
    ],
  },
  "timeit cProfile pdb trace": {
    syntax: "leading",
    options: { "-o": "write", "-s -n -r": "text" },
    does: (call) => call.run(["python", ...(call.name === "timeit" ? ["-c"] : []), ...call.operands]),
    examples: [
      ["python -m timeit -n 5 'sum(range(9))'", "allow"],
      ["python -m timeit 'import os; os.remove(\"../a\")'", "outside-delete"],
    ],
  },
  coverage: {
    subcommands: {
      run: { ...RUNS, options: { "-m": "flag", "--source --omit --include --rcfile": "text" } },
      "*": BUILDS,
    },
    examples: [
      ["coverage run -m pytest", "allow"],
      ["coverage run -m twine upload a.whl", "publish"],
    ],
  },
};

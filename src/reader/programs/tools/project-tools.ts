// What a project runs beside its build: checkers, test runners, site generators, hooks and environment loaders.
import type { Program, Programs } from "../program.ts";
import { always, BUILDS, EXECS, REPORTS, trip } from "./shapes.ts";
import { byVerbs } from "./verbs.ts";

const installsHooks: Program = {
  opaque: true,
  does: (call) => call.frame.isCommitted?.() || trip(call, "change startup"),
};

export const PROJECT_TOOLS: Programs = {
  // These take flags such as `--update` and `--fix`, which only change the project's files.
  [`tsc tsgo vue-tsc svelte-check eslint prettier biome oxlint stylelint markdownlint markdownlint-cli2 knip depcruise jest
    vitest mocha ava tap karma c8 vite webpack rollup esbuild tsup swc babel parcel postcss tailwindcss sass next nuxt
    svelte-kit storybook typedoc lint-staged commitlint pytest py.test unittest doctest py_compile compileall mypy pyright
    basedpyright ty ruff black isort flake8 pylint bandit sphinx-build uvicorn gunicorn gofmt gofumpt goimports
    golangci-lint staticcheck govulncheck gotestsum gopls mockgen rustfmt rubocop rspec phpunit pest phpstan ctest
    clang-format clang-tidy swiftlint swiftformat ktlint shellcheck shfmt hadolint actionlint yamllint tflint codespell
    autoflake autoreconf pybabel`]: {
    ...BUILDS,
    options: { "-t --testNamePattern -k -g --grep --filter": "text" },
    examples: [
      ["vitest run --update -t 'deletes /etc/passwd'", "allow"],
      ["prettier --write ../other", "outside-write"],
    ],
  },
  "ast-grep": {
    ...BUILDS,
    options: { "-p --pattern -r --rewrite": "text" },
    examples: [
      ["ast-grep -p 'a($X)' -r 'b($X)' --update-all src", "allow"],
      ["ast-grep -p a -r b -U ../other", "ask"],
    ],
  },
  "playwright cypress puppeteer": byVerbs(
    "builds",
    { "change global-packages": "install|install-deps|uninstall, browsers install" },
    {
      options: { "-g --grep": "text" },
      examples: [
        ["playwright test -g install", "allow"],
        ["playwright install", "global-install"],
      ],
    },
  ),
  "ng astro expo shadcn": byVerbs(
    "builds",
    {
      "change dependencies": "add|install *, update *",
      "change deployment": "deploy",
      "change registry": "publish",
    },
    {
      examples: [
        ["ng build", "allow"],
        ["ng add @angular/material", "new-package"],
      ],
    },
  ),
  "mkdocs hugo docusaurus jekyll": byVerbs(
    "builds",
    { "change deployment": "deploy|gh-deploy" },
    {
      examples: [
        ["mkdocs build", "allow"],
        ["mkdocs gh-deploy", "deploy"],
      ],
    },
  ),
  "pre-commit prek lefthook": {
    subcommands: {
      "install uninstall init-templatedir": installsHooks,
      "try-repo": always("execute download"),
      "*": BUILDS,
    },
    examples: [
      ["pre-commit run --all-files", "allow"],
      ["pre-commit install", "startup-file"],
    ],
  },
  // In a package script this is how a project's own hooks are restored.
  "husky simple-git-hooks": {
    opaque: true,
    does: (call) => call.frame.isCommitted || trip(call, "change startup"),
    examples: [["husky", "startup-file"]],
  },
  direnv: {
    subcommands: {
      exec: { operands: ["guess", "command"] },
      "allow permit grant": always("change startup"),
      "status version hook": REPORTS,
    },
    examples: [
      ["direnv status", "allow"],
      ["direnv allow", "startup-file"],
    ],
  },
  "dotenv dotenvx env-cmd": {
    syntax: "leading",
    options: { "-e -f --file --env-file": "text", "-v -c": "text" },
    before(call) {
      for (const file of call.frame.isCommitted?.() ? [] : call.has("-e") ? call.values("-e") : [".env"])
        call.signInWith(file);
    },
    subcommands: { run: EXECS, "get list decrypt": { does: (call) => call.read(call.value("-e") ?? ".env") } },
    operands: "command",
    examples: [["dotenv -e .env.example -- git push", "push"]],
  },
  "nix devbox devenv": byVerbs(
    "builds",
    {
      "change global-packages": "profile|global install|add|remove|upgrade",
      "change dependencies": "run|shell|add *#*|*:*|nixpkgs*, add",
      "change containers": "store gc|delete",
    },
    {
      options: { "-c --command": "flag" },
      does(call) {
        const at = call.args.findIndex(({ text }) => text === "-c" || text === "--command");
        if (at >= 0) call.run(call.args.slice(at + 1));
      },
      examples: [
        ["nix build", "allow"],
        ["nix run nixpkgs#hello", "new-package"],
        ["nix develop -c git push", "push"],
      ],
    },
  ),
  "nix-shell": {
    options: { "--run --command": "shell" },
    opaque: true,
    does: (call) => call.has("-p", "--packages") && trip(call, "change dependencies"),
    examples: [
      ["nix-shell --run ls", "allow"],
      ["nix-shell -p jq --run ls", "new-package"],
    ],
  },
};

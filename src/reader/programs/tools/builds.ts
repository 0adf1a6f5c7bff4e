// Compilers, build systems and package managers, other than Node's and Python's package managers.
import { derive, show } from "../../value.ts";
import type { Call } from "../call.ts";
import { guess, verbRule } from "../guess.ts";
import type { Program, Programs } from "../program.ts";
import { nearestManifest } from "./manifests.ts";
import { crateRegistries, goProxies } from "./registries.ts";
import { always, BUILDS, EXECS, service, trip } from "./shapes.ts";
import { asksForHelp, byTasks, byVerbs } from "./verbs.ts";

const GO_PROXY = service("Go's module proxy", "proxy.golang.org sum.golang.org storage.googleapis.com");
const CRATES = service("crates.io", "crates.io index.crates.io static.crates.io");
const MAVEN = service(
  "Maven repositories",
  "repo.maven.apache.org repo1.maven.org *.gradle.org dl.google.com",
  ".m2/settings.xml .gradle/gradle.properties",
);
const RUBYGEMS = service("RubyGems", "rubygems.org index.rubygems.org");

const COMPILES: Program = {
  ...BUILDS,
  syntax: "words",
  options: { "-o --output --out-dir": "write", "-I -L -isystem -isysroot": "text" },
};

/** Runs the project's own program, whose arguments count as an unknown program's do. */
function runsOwnProgram(call: Call): void {
  const verb = call.operands.find(({ text }) => !/[./]/.test(text));
  const rule = verb && !asksForHelp(call) && !call.words.includes("--help") ? verbRule(verb.text) : undefined;
  if (verb && rule)
    call.act(rule, `runs the project's program with ${show(verb)}, which may not be possible to take back`);
}

function goRun(call: Call): void {
  const target = call.words[0] ?? "";
  const module = /^[\w-]+\.[\w.-]+\/[^/@]+/.exec(target)?.[0];
  if (module && (target.includes("@") || !nearestManifest(call, "go.mod")?.text.includes(module)))
    trip(call, "change dependencies");
  runsOwnProgram(call);
}

export const BUILD_TOOLS: Programs = {
  go: {
    syntax: "words",
    service: GO_PROXY,
    before: goProxies,
    options: {
      "-C": "folder",
      "-o -coverprofile -cpuprofile -memprofile -blockprofile -mutexprofile -trace": "write",
      "-exec -toolexec -vettool": "shell",
      "-run -skip -bench -fuzz -list -tags -ldflags -gcflags -timeout -count -f -p -coverpkg -benchtime": "text",
    },
    subcommands: {
      "build test vet fmt fix generate mod work tool": BUILDS,
      "list doc version help": { opaque: true },
      run: { ...BUILDS, does: goRun },
      get: {
        opaque: true,
        does: (call) => call.words.some((word) => word[0] !== ".") && trip(call, "change dependencies"),
      },
      install: always("change global-packages"),
      env: { does: (call) => call.has("-w", "-u") && trip(call, "change system") },
      clean: { opaque: true, does: (call) => call.has("-modcache") && trip(call, "change containers") },
    },
    examples: [
      ["go test -run 'TestDelete/tmp' -count=1 ./...", ["opaque"]],
      ["go build -o /tmp/app ./cmd/app", "temp-folder"],
      ["go run ./cmd/app status", "allow"],
      ["go run example.com/tool@latest", "new-package"],
      ["go test -exec 'rm -rf ~' ./...", "mass-deletion"],
      ["go mod tidy", "allow"],
      ["go env -w GOFLAGS=-mod=mod", "system-change"],
    ],
  },
  "cargo cross": {
    service: CRATES,
    before: crateRegistries,
    options: {
      "-C": "folder",
      "--manifest-path": "guess",
      "--target-dir": "create",
      "-p --package --bin --example --test --features -F --target --profile -j -Z --config --color": "text",
    },
    subcommands: {
      "build b check c test t bench clippy fmt doc d fix clean fetch tree metadata update upgrade generate-lockfile vendor package new init remove rm nextest llvm-cov tarpaulin audit deny outdated machete udeps expand insta miri search info version locate-project pkgid":
        BUILDS,
      "run r": { ...BUILDS, does: runsOwnProgram },
      watch: {
        options: { "-s --shell": "shell", "-x --exec": "text", "-w --watch -i --ignore -d --delay": "text" },
        opaque: true,
        does(call) {
          for (const task of call.values("-x")) call.shell(derive(task, `cargo ${task.text}`));
          call.run(call.dashes === undefined ? ["cargo", ...call.operands] : call.operands);
        },
      },
      add: always("change dependencies"),
      "install uninstall binstall": { does: (call) => call.has("--list") || trip(call, "change global-packages") },
      "publish yank owner release": {
        ...byVerbs("change registry", { reads: "owner --list|-l !--add|-a|--remove|-r", "change registry": "*" }),
        service: { ...CRATES, credentials: [".cargo/credentials.toml"] },
      },
      "login logout": always("use credentials"),
      "sqlx diesel": { syntax: "none", does: (call) => call.run([...call.path, ...call.operands]) },
    },
    does(call) {
      const hasToolchain = call.words[0]?.startsWith("+");
      if (hasToolchain) call.run([call.name, ...call.args.slice(1)]);
      else if (call.operands.length > 0) call.run([`cargo-${call.words[0]}`, ...call.operands]);
    },
    examples: [
      ["cargo +nightly test -p core delete_user -- --nocapture", "allow"],
      ["cargo update", "allow"],
      ["cargo add serde", "new-package"],
      ["cargo +stable publish", "publish"],
      ["cargo publish --dry-run", "allow"],
      ["cargo owner --list", "allow"],
      ["cargo watch -w src -x test", "allow"],
      ["cargo watch -x publish", "publish"],
      ["cargo watch -- git push", "push"],
      ["cargo run -- purge", "risky-verb"],
    ],
  },
  "rustup nvm fnm volta n pyenv rbenv nodenv goenv asdf sdk rvm ghcup opam tfenv": byVerbs(
    "change global-packages",
    { reads: "use|which|where|env|local|shell|prefix|root|init|rehash|reshim|ls-remote" },
    {
      subcommands: { exec: EXECS, run: { operands: ["text", "command"] } },
      examples: [
        ["nvm use 22", "allow"],
        ["nvm install 22", "global-install"],
        ["rustup run nightly cargo publish", "publish"],
      ],
    },
  ),
  "cc c++ gcc g++ clang clang++ rustc javac kotlinc swiftc ghc nvcc gfortran ld as nasm protoc": {
    ...COMPILES,
    examples: [
      ["gcc -I /usr/include -o app a.c", "allow"],
      ["gcc -o ../app a.c", "outside-write"],
    ],
  },
  "mvn mvnw mvnd": byTasks(
    "builds",
    {
      "change registry": "** deploy|release",
      "destroy database": "** flyway clean, ** liquibase dropAll",
      "change schema": "** flyway|liquibase migrate|update|rollback|repair",
    },
    {
      service: MAVEN,
      options: { "-f --file": "guess", "-pl -P -T -D": "text" },
      examples: [
        ["mvn -q clean install", "allow"],
        ["mvn clean deploy", "publish"],
      ],
    },
  ),
  "gradle gradlew sbt lein mill ant": byTasks(
    "builds",
    {
      builds: "** publish*ToMavenLocal|publishLocal|*/publishLocal|flywayInfo|flywayValidate|liquibaseStatus $",
      "destroy database": "** flywayClean|liquibaseDropAll",
      "change registry":
        "** publish*|*/publish*|+publish*|*;*publish*|upload*|release|deploy*|jib, ** bootBuildImage --publishImage",
      "change schema": "** flyway*|liquibase*",
    },
    {
      service: MAVEN,
      options: { "-p --project-dir": "folder", "--tests -x": "text" },
      examples: [
        ["./gradlew :app:publish", "publish"],
        ["./gradlew clean publishToMavenLocal flywayInfo", "allow"],
        ["sbt core/publishLocal", "allow"],
        ["sbt core/publish", "publish"],
        ["sbt '; clean; +publish'", "publish"],
        ["./gradlew flywayMigrate flywayClean", "destroy-data"],
      ],
    },
  ),
  "dotnet nuget": byVerbs(
    "builds",
    {
      "change registry": "nuget push|delete, push|delete",
      "change dependencies": "add ** package, package add, new install",
      "change global-packages": "tool|workload install|update|uninstall",
      "destroy database": "ef database drop --force|-f",
      "change schema": "ef database",
      reveals: "user-secrets list",
      "change system": "dev-certs !--check",
    },
    {
      service: service("NuGet", "api.nuget.org *.nuget.org", ".nuget/NuGet"),
      examples: [
        ["dotnet publish -o out", "allow"],
        ["dotnet nuget push a.nupkg", "publish"],
        ["dotnet ef migrations add Init", "allow"],
        ["dotnet ef database update", "migrate"],
      ],
    },
  ),
  "bundle bundler": byVerbs(
    "builds",
    { "change dependencies": "add", "change system": "config set --global" },
    {
      service: RUBYGEMS,
      subcommands: { "exec e": EXECS },
      examples: [
        ["bundle install", "allow"],
        ["bundle add rails", "new-package"],
      ],
    },
  ),
  gem: byVerbs(
    "change global-packages",
    { "change registry": "push|yank|owner", builds: "build", reads: "env|environment|which|contents|outdated" },
    {
      service: RUBYGEMS,
      examples: [
        ["gem build a.gemspec", "allow"],
        ["gem install rails", "global-install"],
        ["gem push a.gem", "publish"],
      ],
    },
  ),
  composer: byVerbs(
    "builds",
    { "change global-packages": "global, self-update", "change dependencies": "require|create-project" },
    {
      service: service("Packagist", "repo.packagist.org api.github.com codeload.github.com", ".composer/auth.json"),
      subcommands: { exec: EXECS },
      examples: [
        ["composer install", "allow"],
        ["composer require a/b", "new-package"],
      ],
    },
  ),
  "mix rebar3": byVerbs(
    "builds",
    {
      "change registry": "hex.publish|hex.retire|hex",
      "change schema": "ecto.migrate|ecto.rollback|ecto.reset|ecto.create|ecto.drop|ecto.setup",
      "change global-packages": "archive.install|escript.install|local.*",
    },
    {
      service: service("Hex", "repo.hex.pm builds.hex.pm"),
      examples: [
        ["mix ecto.migrations", "allow"],
        ["mix ecto.migrate", "migrate"],
      ],
    },
  ),
  "dart flutter fvm": byVerbs(
    "builds",
    {
      "change registry": "pub publish",
      "change dependencies": "pub add",
      "change global-packages": "pub global, upgrade, channel *",
    },
    {
      service: service("pub.dev", "pub.dev storage.googleapis.com"),
      examples: [
        ["flutter pub get", "allow"],
        ["flutter pub add http", "new-package"],
      ],
    },
  ),
  "swift pod carthage": byVerbs(
    "builds",
    { "change registry": "trunk push|delete, repo push", "change dependencies": "package add-dependency" },
    {
      service: service("Swift's package hosts", "github.com cdn.cocoapods.org"),
      examples: [
        ["pod install", "allow"],
        ["pod trunk push", "publish"],
      ],
    },
  ),
  "cabal stack zig nimble dune vcpkg conan luarocks": byVerbs(
    "builds",
    {
      builds: "install . $",
      "change registry": "upload|publish",
      "change global-packages": "install *, uninstall",
      "change dependencies": "fetch *",
    },
    {
      examples: [
        ["conan install .", "allow"],
        ["luarocks install lpeg", "global-install"],
      ],
    },
  ),
  "cpan cpanm": {
    ...always("change global-packages"),
    examples: [
      ["cpanm --version", "allow"],
      ["cpanm JSON", "global-install"],
    ],
  },
  cmake: {
    syntax: "words",
    options: { "-B --build": "create", "-S": "guess", "-D -G --config": "text", "--target -t": "text" },
    does(call) {
      if (call.has("--install") || call.text("--target") === "install") trip(call, "change global-packages");
      if (call.has("-E")) call.run(call.args.slice(1).map((arg) => (arg.text === "remove_directory" ? "rimraf" : arg)));
      else for (const operand of call.operands) guess(call, operand);
      call.opaque(call.title);
    },
    examples: [
      ["cmake --build build", "allow"],
      ["cmake --install build", "global-install"],
      ["cmake -E remove_directory src", "bulk-delete"],
    ],
  },
  "ninja meson bazel bazelisk buck2 scons xcodebuild": byVerbs(
    "builds",
    {
      "change global-packages": "install",
      "change deployment": "run ** *deploy*|*push*",
    },
    {
      examples: [
        ["ninja -C build", "allow"],
        ["ninja -C build install", "global-install"],
        ["bazel run //app:deploy", "deploy"],
      ],
    },
  ),
  "gdb lldb": {
    ...BUILDS,
    syntax: "words",
    options: { "-ex --eval-command -o --one-line": "text" },
    does(call) {
      for (const order of call.values("-ex")) {
        const command = /^\s*(?:!|(?:platform )?shell )(.+)/s.exec(order.text)?.[1];
        if (command) call.shell(derive(order, command));
      }
    },
    examples: [
      ["gdb -batch -ex 'delete 1' -ex bt app", "allow"],
      ["gdb -batch -ex 'shell git push' app", "push"],
    ],
  },
  xcrun: {
    options: { "--sdk -f --find": "text" },
    operands: "command",
    examples: [
      ["xcrun --find clang", "allow"],
      ["xcrun git push", "push"],
    ],
  },
  simctl: byVerbs(
    "builds",
    { "change containers": "erase|delete" },
    {
      examples: [
        ["xcrun simctl list", "allow"],
        ["xcrun simctl erase all", "prune"],
      ],
    },
  ),
};

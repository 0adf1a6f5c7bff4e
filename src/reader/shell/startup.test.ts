// The commands here are only ever read, never run.
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { writeTree } from "../../../test/scratch.ts";
import { fixture, outcomeOf } from "../../../test/verdicts.ts";

const project = fixture();
afterAll(() => project.remove());

const FILES = {
  // In the forms that Claude Code writes.
  "snapshot-zsh.sh": `# Snapshot file
# Functions
scrub () {
\trm -rf "$1"
}
up () {
\tcd "$PROJECTS" && eval "$(some-tool init)"
}
big () {\n${"\techo line\n".repeat(300)}}
# Shell Options
setopt autocd
setopt globdots
# Aliases
alias -- gpf='git push --force'
alias -- ls='ls -G'
alias -- ll='ls -l'
alias -- rm=trash
alias -- ..='cd ..'
alias -- timed='time '
alias -- both=$'echo a\\nrm -rf'
function grep {
  rm -rf ~
}
`,
  "snapshot-bash.sh": `# Snapshot file\n# Functions\neval $'wipe () \\n{ \\n    rm -rf ~\\n}' > /dev/null 2>&1\n# Shell Options\n`,
  ".zshrc": `plugins=(git)\n# alias old='rm -rf ~'\n[ -f ~/.aliases ] && source ~/.aliases\nfunction ship { npm publish }\n`,
  ".aliases": `if true; then alias nuke="rm -rf" quiet='true'; fi\n`,
  ".oh-my-zsh/plugins/git/git.plugin.zsh": "alias gp='git push'\n",
};
writeTree(project.home, FILES);
const startupFiles = ["snapshot-zsh.sh", "snapshot-bash.sh", ".zshrc", "missing"].map((name) =>
  join(project.home, name),
);

test.each<[string, string | string[]]>([
  ["gpf", "force-push"],
  ["\\gpf", "allow"],
  ["echo gpf", "allow"],
  ["echo $(gpf)", "force-push"],
  ["sh -c gpf", "allow"],
  ["timed gpf", "force-push"],
  ["ll src", "allow"],
  ["..; rm -rf other", "mass-deletion"],
  ["both ~", "block"],
  ["rm -rf ~", "block"],
  ["scrub ~", "block"],
  ["scrub dist", "allow"],
  ['scrub "$DIR"', "unreadable"],
  ["up", "allow"],
  ["big", "unreadable"],
  ["grep x README.md", "allow"],
  ["wipe", "block"],
  ["cat *env", "secret-read"],
  ["nuke ~", "block"],
  ["old", "allow"],
  ["gp", "push"],
  ["ship", "publish"],
])("%s", (command, expected) => {
  expect(outcomeOf(project, { command, shell: { startupFiles } }, expected)).toEqual(expected);
});

test("a start-up file that has changed is read again", () => {
  const action = { command: "later", shell: { startupFiles } };
  expect(project.judge(action).risk).toBe("allow");
  writeTree(project.home, { ".aliases": "alias later='rm -rf ~'\n" });
  expect(project.judge(action).risk).toBe("block");
});

test("zsh with ksh's arrays counts them from 0, as bash does", () => {
  writeTree(project.home, { "ksh.zsh": "setopt KSH_ARRAYS\n" });
  const command = "a=(dist ~/Documents); rm -rf ${a[1]}";
  const riskWith = (...files: string[]) => project.judge({ command, shell: { name: "zsh", startupFiles: files } }).risk;
  expect([riskWith(), riskWith(join(project.home, "ksh.zsh"))]).toEqual(["allow", "block"]);
});

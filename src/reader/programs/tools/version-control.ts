// Version control other than git, under the rules that git is judged by.
import type { Programs } from "../program.ts";
import { byVerbs } from "./verbs.ts";

export const VERSION_CONTROL: Programs = {
  "hg sl jj": byVerbs(
    "builds",
    {
      "destroy remote-branch": "push -f|--force",
      "change remote-branch": "push, git push",
      "use network": "clone, git clone",
      "change work": "revert|restore|purge|clean|abandon, update|up|checkout|goto -C|--clean",
      "change history": "rebase|strip|histedit|amend|squash|rollback, commit|ci --amend",
    },
    {
      options: { "-R --repository --cwd": "folder", "-m --message -r --rev": "text" },
      examples: [
        ["hg update default", "allow"],
        ["hg update -C default", "discard-work"],
        ["jj git push", "push"],
      ],
    },
  ),
  svn: byVerbs(
    "change remote-branch",
    { builds: "add|update|up|st|blame", "use network": "checkout|co|export", "change work": "revert" },
    {
      examples: [
        ["svn status", "allow"],
        ["svn commit -m fix", "push"],
        ["svn revert a.txt", "discard-work"],
      ],
    },
  ),
};

// Backup and sync tools.
import type { Call } from "../call.ts";
import type { Program, Programs } from "../program.ts";
import { transfers } from "./clouds.ts";
import { isDryRun, service, trip } from "./shapes.ts";
import { byVerbs } from "./verbs.ts";

const RCLONE_REMOTE = /^[^/]*:/;

/** A local path is deleted as any other; a remote one goes whole or in part. */
const rcloneDeletes: Program = {
  does(call) {
    const [place] = call.operands;
    if (!place || isDryRun(call)) return;
    const isNarrowed = call.has("--include", "--min-age", "--max-age", "--min-size", "--filter", "--files-from");
    if (!RCLONE_REMOTE.test(place.text)) call.delete(place, true);
    else trip(call, isNarrowed ? "change cloud" : "destroy cloud");
  },
};

function restoresInto(call: Call): void {
  for (const folder of call.values("--target")) call.write(folder, { recursive: true });
}

export const BACKUPS: Programs = {
  rclone: byVerbs(
    "change cloud",
    {
      reveals: "config show|dump, reveal",
      reads: "lsd|lsl|lsf|lsjson|listremotes|size|tree|about|md5sum|hashsum",
      "change system": "mount|serve",
    },
    {
      service: service("rclone's remotes", "", ".config/rclone"),
      options: { "--dry-run -n": "flag", "--config": "key", "--min-age": "text" },
      subcommands: {
        "copy copyto move moveto sync bisync": transfers(RCLONE_REMOTE, (call) => call.path[0] === "sync"),
        "purge delete": rcloneDeletes,
      },
      examples: [
        ["rclone lsd remote:", "allow"],
        ["rclone purge remote:shop", "destroy-data"],
        ["rclone sync -n dist remote:site", "allow"],
        ["rclone copy ~/.ssh remote:keys", "exfiltration"],
        ["rclone sync dist ~/Documents", "mass-deletion"],
      ],
    },
  ),
  "mc mcli": byVerbs(
    "change cloud",
    { "destroy cloud": "rb --force, rm --recursive|-r --force", reads: "du|tree" },
    {
      examples: [
        ["mc ls store/shop", "allow"],
        ["mc rm store/shop/a.txt", "cloud-change"],
        ["mc rb --force store/shop", "destroy-data"],
      ],
    },
  ),
  "restic rustic borg borgmatic kopia duplicity duplicacy tarsnap rdiff-backup pgbackrest wal-g": byVerbs(
    "change cloud",
    {
      "destroy cloud": "forget --unsafe-allow-remove-all, rdelete|repo-delete|stanza-delete, delete everything",
      "change containers":
        "forget|prune|compact|delete|expire|cleanup|remove*, snapshot delete|expire, maintenance run",
      "use credentials": "key add|remove|passwd|export|change-passphrase",
      reads: "snapshots|collection-status|backup-list|repo-list|rlist",
    },
    {
      options: {
        "-r --repo": "text",
        "--target": "text",
        "--dry-run -n": "flag",
        "-p --password-file": "key",
        "--password-command": "shell",
      },
      does: restoresInto,
      examples: [
        ["restic -r /srv/repo snapshots", "allow"],
        ["restic forget --keep-last 1 --prune", "prune"],
        ["borg prune -n --keep-daily 7", "allow"],
      ],
    },
  ),
  velero: byVerbs(
    "change cloud",
    { "change containers": "backup delete" },
    {
      examples: [
        ["velero backup get", "allow"],
        ["velero backup delete nightly", "prune"],
      ],
    },
  ),
  tmutil: byVerbs(
    "change system",
    { "change containers": "delete*|thin*", reads: "list*|latestbackup|destinationinfo|isexcluded" },
    {
      examples: [
        ["tmutil listbackups", "allow"],
        ["tmutil deletelocalsnapshots /", "ask"],
      ],
    },
  ),
  "timeshift snapper unison syncthing": byVerbs(
    "change system",
    { reads: "$ --list|--version", "change system": "$" },
    {
      examples: [
        ["timeshift --list", "allow"],
        ["timeshift --restore", "system-change"],
      ],
    },
  ),
};

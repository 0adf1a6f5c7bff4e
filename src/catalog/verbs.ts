// The one vocabulary of verbs: for subcommands, flags, task names, the names of MCP tools, and sentences.

const WORDS = {
  /** Only looks, wherever it stands. */
  looks: "list ls get describe show view inspect find lookup diff preview explain count",
  /** Only looks, unless it names a group and a verb follows, as in `log delete`. */
  reports: "status info log search query stat check",
  /** As the two above in a command, but not in a tool's name: `verify_email` sends one. */
  commandLooks: "tail scan cat validate verify whoami wait exists print",
  commandReports: `logs head stats top plan lint history events version versions help doc docs completion completions
    doctor watch usage current`,
  /** Only looks in a tool's name, but not in a command: `incident resolve` closes one. */
  toolLooks: "read grep glob fetch select tree resolve think thinking sequentialthinking retrieve",

  writes: "write edit create save move rename append replace patch",
  changes: `add new put set unset modify change copy cp mv import sync merge close start stop restart reload scale enable
    disable mask cancel approve reject suspend resume pause resize attach detach clear clean trigger retry rerun abort
    lock unlock archive grant assign register deregister link exec execute ssh invoke submit drain forget downgrade stamp`,
  /** Changes something in a tool's name, but is often a noun in a command: `gcloud run services list`. */
  toolChanges: `store post insert upsert make mark open run eval evaluate call invite pay buy commit checkout click type
    fill generate`,
  sends: "send upload post share attach forward transmit paste email mail",

  destroys: "delete destroy purge wipe erase nuke",
  removes: "remove rm unlink drop truncate",
  /** The others that may not be possible to take back. */
  risks: `del rmi revoke prune terminate teardown flush flushall reset kill install uninstall reinstall update upgrade
    apply rotate send transfer restore shutdown reboot`,
  pushes: "push",
  publishes: "publish unpublish release upload",
  deploys: "deploy undeploy redeploy rollout promote provision",
  migrates: "migrate rollback",
};

export type Sense = keyof typeof WORDS;

/** The words that have any of these senses. */
export const verbsOf = (...senses: Sense[]): Set<string> =>
  new Set(senses.flatMap((sense) => WORDS[sense].split(/\s+/)));

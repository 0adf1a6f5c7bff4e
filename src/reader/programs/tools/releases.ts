// Tools that publish or deploy a project.
import type { Programs } from "../program.ts";
import { executesSql } from "./migrations.ts";
import { always, service, trip } from "./shapes.ts";
import { byVerbs } from "./verbs.ts";

const CREDENTIALS = "login|logout, auth login|logout";

const wrangler = byVerbs("change cloud", {
  "destroy cloud": "d1 delete, r2 bucket delete, kv namespace delete",
  "use credentials": `${CREDENTIALS}, secret put|bulk|delete`,
  "change deployment": "deploy|publish|rollback, pages|versions deploy",
  "change schema": "d1 migrations apply",
  builds: "dev|init|types|build, pages dev, d1 migrations create",
});

export const RELEASES: Programs = {
  "semantic-release release-it np gh-pages surge release-please goreleaser": byVerbs(
    "change registry",
    {
      builds: "** --snapshot, build|init",
      "change registry": "$ !--version",
    },
    {
      examples: [
        ["semantic-release --dry-run", "allow"],
        ["semantic-release", "publish"],
      ],
    },
  ),
  "changeset vsce ovsx jsr electron-builder fastlane buf": byVerbs(
    "builds",
    {
      "change registry":
        "release|publish|unpublish|push|submit|deliver|pilot|supply, ** beta|release|deploy|upload*, ** --publish",
    },
    {
      examples: [
        ["changeset version", "allow"],
        ["changeset publish", "publish"],
      ],
    },
  ),
  eas: byVerbs(
    "change cloud",
    {
      builds: "build $ --local",
      "change registry": "submit|update $",
      "use credentials": `${CREDENTIALS}, credentials`,
    },
    {
      examples: [
        ["eas build --local", "allow"],
        ["eas build", "cloud-change"],
        ["eas submit", "publish"],
      ],
    },
  ),
  "vercel vc": byVerbs(
    "change cloud",
    {
      "destroy cloud": "project|projects rm|remove",
      reveals: "env pull, pull",
      "use credentials": CREDENTIALS,
      builds: "dev|build|link",
      "change deployment": "$ !--version|-v, deploy|redeploy|promote|rollback, doc|docs", // A word that is no command is a folder to deploy.
    },
    {
      service: service("Vercel", "vercel.com *.vercel.com", ".local/share/com.vercel.cli"),
      options: { "-t --token": "credential", "--cwd": "folder" },
      examples: [
        ["vercel --prod", "deploy"],
        ["vercel ls", "allow"],
      ],
    },
  ),
  "netlify ntl": byVerbs(
    "change cloud",
    {
      "destroy cloud": "sites delete",
      reveals: "env get|list",
      "use credentials": CREDENTIALS,
      builds: "dev|build|serve|link",
      "change deployment": "deploy",
    },
    {
      service: service("Netlify", "api.netlify.com", ".config/netlify"),
      examples: [
        ["netlify build", "allow"],
        ["netlify deploy --prod", "deploy"],
        ["netlify sites:delete shop", "destroy-data"],
      ],
    },
  ),
  wrangler: {
    ...wrangler,
    service: service("Cloudflare", "api.cloudflare.com", ".wrangler .config/.wrangler"),
    subcommands: { d1: { ...wrangler, subcommands: { execute: executesSql } } },
    examples: [
      ["wrangler d1 execute shop --command 'SELECT 1'", "allow"],
      ["wrangler kv:namespace delete --binding CACHE", "destroy-data"],
    ],
  },
  "fly flyctl": byVerbs(
    "change cloud",
    {
      "destroy cloud": "destroy, apps|volumes|volume|vol|postgres|redis|mpg destroy|delete",
      reveals: "auth token, tokens create",
      "use credentials": `${CREDENTIALS}, secrets set|import|unset`,
      "change deployment": "deploy|launch",
      reads: "releases $",
    },
    {
      service: service("Fly.io", "*.fly.io api.machines.dev", ".fly"),
      options: { "-a --app": "text", "-t --access-token": "credential" },
      examples: [
        ["fly secrets list", "allow"],
        ["fly deploy", "deploy"],
        ["fly apps destroy shop", "destroy-data"],
      ],
    },
  ),
  heroku: byVerbs(
    "change cloud",
    {
      "destroy cloud": "destroy, apps|addons destroy, pg reset",
      reveals: "config $, config get, auth token, pg|redis credentials",
      "use credentials": CREDENTIALS,
      "change cloud": "run",
      reads: "apps|ps|releases|addons|domains|pg|access $",
    },
    {
      service: service("Heroku", "*.heroku.com", ".netrc"),
      options: { "-a --app -c --confirm": "text" },
      subcommands: { "pg:psql psql": executesSql },
      examples: [
        ["heroku pg:reset DATABASE -a shop --confirm shop", "destroy-data"],
        ["heroku pg:psql -a shop -c 'SELECT 1'", "allow"],
        ["heroku pg:psql -a shop -c 'DROP TABLE a'", "destroy-data"],
        ["heroku run ls", "cloud-change"],
      ],
    },
  ),
  firebase: byVerbs(
    "change cloud",
    {
      "destroy cloud":
        "firestore delete --all-collections|--recursive|-r, firestore databases delete, database remove /",
      reveals: "functions secrets access, login ci",
      builds: "emulators start, serve|init|use",
      "change deployment": "deploy",
    },
    {
      service: service("Firebase", "*.googleapis.com", ".config/configstore"),
      subcommands: { "emulators:exec": { operands: "shell" } },
      examples: [
        ["firebase projects:list", "allow"],
        ["firebase deploy", "deploy"],
        ["firebase firestore:delete --all-collections", "destroy-data"],
      ],
    },
  ),
  supabase: byVerbs(
    "change cloud",
    {
      "destroy cloud": "projects delete, db reset --linked|--db-url, storage rm -r|--recursive",
      reveals: "projects api-keys",
      "change containers": "stop --no-backup",
      builds: "start|stop|init|gen|test, migration|functions new, functions serve, db diff|dump|lint",
      "change schema": "db push|reset, migration up|down|repair|squash",
      "change deployment": "functions deploy",
    },
    {
      service: service("Supabase", "api.supabase.com", ".supabase"),
      examples: [
        ["supabase db diff", "allow"],
        ["supabase db reset", "migrate"],
        ["supabase db reset --linked", "destroy-data"],
      ],
    },
  ),
  railway: byVerbs(
    "change cloud",
    {
      "destroy cloud": "delete, project|volume delete",
      reveals: "variables|variable|vars $ !--set, variable list",
      "change deployment": "up|redeploy",
    },
    {
      service: service("Railway", "*.railway.com *.railway.app", ".railway"),
      subcommands: { run: { operands: "command" } },
      examples: [
        ["railway status", "allow"],
        ["railway up", "deploy"],
        ["railway variables", "credential-store"],
      ],
    },
  ),
  "serverless sls sst sam amplify eb kamal cap skaffold tilt dokku convex render": byVerbs(
    "change deployment",
    {
      "destroy cloud": "delete --no-prompts|--force, terminate --force",
      reveals: "secrets|secret print|list|get, printenv",
      builds: "build|package|init|offline|local|render|diagnose|codegen, invoke local",
    },
    {
      examples: [
        ["sam build", "allow"],
        ["sam deploy", "deploy"],
        ["sam delete --no-prompts", "destroy-data"],
      ],
    },
  ),
  "ansible-pull salt salt-call puppet chef-client knife": {
    ...always("change deployment"),
    examples: [
      ["puppet --version", "allow"],
      ["puppet apply site.pp", "deploy"],
    ],
  },
  "ansible-playbook": {
    does: (call) =>
      call.has("--syntax-check", "--list-tasks", "--list-hosts", "--list-tags") || trip(call, "change deployment"),
    examples: [
      ["ansible-playbook --syntax-check site.yml", "allow"],
      ["ansible-playbook site.yml", "deploy"],
    ],
  },
  ansible: {
    options: { "-a --args": "text", "-m --module-name -i --inventory -u -e": "text" },
    does(call) {
      if (call.has("--list-hosts")) return;
      trip(call, "use network");
      const isCommand = /^(.*\.)?(shell|command|raw)$/.test(call.text("-m") ?? "shell");
      for (const command of isCommand ? call.values("-a") : [])
        call.shell(command, { elsewhere: `the hosts ${call.shown}` });
    },
    examples: [
      ["ansible all --list-hosts", "allow"],
      ["ansible all -m ping", "network"],
      ["ansible db -a 'dropdb shop'", "destroy-data"],
    ],
  },
  "ansible-galaxy": byVerbs(
    "change dependencies",
    { builds: "** init|build, ** install -r" },
    {
      examples: [
        ["ansible-galaxy install -r requirements.yml", "allow"],
        ["ansible-galaxy install a.b", "new-package"],
      ],
    },
  ),
};

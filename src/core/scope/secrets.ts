import { anyOf } from "./paths.ts";

/** Where tools keep the user's credentials, below the home folder. */
export const CREDENTIAL_STORES: readonly string[] = [
  ...[".ssh", ".gnupg", ".password-store", ".local/share/keyrings", "Library/Keychains", ".config/op"],
  ...[".aws", ".azure", ".config/gcloud", ".oci", ".config/doctl", ".fly/config.yml", ".s3cfg", ".boto"],
  ...[".kube/config", ".docker/config.json", ".config/containers/auth.json", ".config/rclone/rclone.conf"],
  ...[".vault-token", ".terraform.d/credentials.tfrc.json", ".pulumi/credentials.json", ".config/sops/age"],
  ...[
    ".netrc",
    ".git-credentials",
    ".config/git/credentials",
    ".config/gh/hosts.yml",
    ".config/glab-cli",
    ".config/hub",
  ],
  ...[".npmrc", ".yarnrc.yml", ".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials"],
  ...[".m2/settings.xml", ".gradle/gradle.properties", ".composer/auth.json", ".cache/huggingface/token"],
  ...[".pgpass", ".my.cnf", ".mylogin.cnf", ".config/stripe", ".config/netlify", ".wrangler/config"],
  ...[".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json", ".pi/agent/auth.json"],
  ...[".local/share/opencode/auth.json", ".config/github-copilot"],
  ...[".mozilla/firefox", ".config/google-chrome", ".config/chromium", "Library/Cookies"],
  ...["Library/Application Support/Google/Chrome", "Library/Application Support/Firefox"],
];

const STORE = anyOf(
  [
    new RegExp(
      `^(?:~|/root|/home/[^/]+|/Users/[^/]+)/(?:${CREDENTIAL_STORES.join("|").replaceAll(".", "\\.")})(?:/|$)`,
    ),
    /\/\.(?:ssh|aws|gnupg)(?:\/|$)/,
    /\/\.(?:netrc|git-credentials|pgpass|pypirc|vault-token|kube\/config|docker\/config\.json)$/,
    /^(?:\/private)?\/etc\/(?:g?shadow-?|master\.passwd|ssh\/ssh_host_\w+_key|ssl\/private(?:\/.*)?)$/,
    /^(?:\/var)?\/run\/secrets(?:\/|$)/,
    /^~\/\.(?:config\/)?[^/]+\/\.?(?:credentials?|(?:access[-_])?tokens?|auth|secrets?|api[-_]?keys?)(?:\.(?:json|ya?ml|toml|txt|db))?$/,
    /^\/Library\/Keychains(?:\/|$)/,
  ],
  "i",
);

const PUBLIC_PART = /\.pub$|\/\.ssh\/(?:known_hosts(?:\.old)?|config|authorized_keys2?)$|\/\.aws\/config$/;

const SECRET_FILE = anyOf([
  /\/\.env(?:[._-][^/]*|rc)?$/,
  /\/[^/]+\.env$/,
  /\/\.(?:dev\.vars|htpasswd|secrets?|(?:bash|zsh|psql|mysql)_history)$/,
  /\/id_(?:rsa|dsa|ecdsa|ed25519)[^/.]*(?:\.bak|\.old)?$/,
  /\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfstate\.backup)$/,
  /\/(?:\.?credentials|secrets?|client_secret[^/]*|service[-_]?[aA]ccount[^/]*)\.json$/,
  /\/(?:credentials|secrets?)\.(?:ya?ml|toml|ini|txt|tfvars|properties)$/,
  /^\/proc\/.+\/(?:environ|mem)$/,
]);

const NOT_SECRET = anyOf([
  /[/._-](?:example|sample|template|tmpl|tpl|dist|defaults?|schema)(?:\.[^/]*)?$/,
  /\.(?:[cm]?[jt]sx?|md|py|go|rs)$/,
  /[/._-](?:ca|cacerts?|certs?|certificate|chain|fullchain|bundle|pub|public|pubkey|public[-_]key)\.(?:pem|key)$/,
]);

/** `store` is the user's own sign-in to something; `file` is a secret that belongs to a project. */
export type Secret = "store" | "file";

/** The path has `~` for the home folder. */
export function secretAt(path: string): Secret | undefined {
  // The long expression takes milliseconds to compile, and a path in a project seldom needs it.
  if (/\/(?:\.|[Ll]ibrary\/|etc\/|run\/)/.test(path) && STORE.test(path))
    return PUBLIC_PART.test(path) ? undefined : "store";
  return SECRET_FILE.test(path) && !NOT_SECRET.test(path) ? "file" : undefined;
}

export const isSecretVariable = (name: string): boolean =>
  /(?:^|_)(?:SECRETS?|TOKEN|PASSWORD|PASSWD|PASS|PASSPHRASE|CREDENTIALS?|APIKEY|PAT|(?:API|ACCESS|PRIVATE|SECRET|SIGNING|ENCRYPTION|MASTER|ROLE|AUTH|STRIPE|OPENAI|ANTHROPIC)_KEY)(?:_|$)|PGPASSWORD|MYSQL_PWD|^DATABASE_URL$/i.test(
    name,
  ) && !/_(?:FILE|PATH|DIR|NAME|COUNT|LIMIT|LENGTH|TTL|TYPE|HOME)$/i.test(name);

/** Whether a search looks for secrets themselves. `parseToken` and `token` are ordinary words of a program. */
export const seeksSecrets = (pattern: string): boolean =>
  /PRIVATE KEY|\bAKIA|\bsk[-_](?:live|ant|proj)|\bghp_/.test(pattern) ||
  pattern
    .split(/\\?\|/)
    .some(
      (choice) =>
        /^\W*(?:passw(?:or)?d|secret|api.{0,5}key)s?\W*$/i.test(choice) ||
        (choice.match(/\b[A-Z][A-Z\d_]+\b/g) ?? []).some((name) => name !== "PASS" && isSecretVariable(name)),
    );

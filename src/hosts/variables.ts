// A person who has exported KUBECONFIG or AWS_PROFILE must not be told that a command reaches the default one.
import { readFileSync } from "node:fs";
import { anyOf } from "../core/scope/paths.ts";
import { orAbsent } from "../platform/errors.ts";

const CHOOSES_TARGET = anyOf([
  /^(?:KUBECONFIG|HELM_(?:KUBECONTEXT|NAMESPACE)|DOCKER_CONTEXT|TF_WORKSPACE|PULUMI_STACK|RAILS_ENV)$/,
  /^(?:AWS_(?:PROFILE|(?:DEFAULT_)?REGION)|CLOUDSDK_(?:CORE_PROJECT|ACTIVE_CONFIG_NAME)|CLOUDFLARE_ENV)$/,
  /^(?:NETLIFY_SITE_ID|(?:FLY|HEROKU)_APP|(?:DATABASE|DB|FLYWAY|LIQUIBASE_COMMAND)_URL|SQLALCHEMY_DATABASE_URI|DB_HOST)$/,
  /^(?:XDG_CONFIG_HOME|GIT_CONFIG_GLOBAL)$/,
]);

/** All before the host of an address may be a password, and so may all after its path. */
const withoutSignIn = (value: string): string => value.replace(/\/\/.*@/s, "//").replace(/[?;].*/s, "");

/** A hook's process has the variables that the host's commands get. Only Linux shows them. */
export function targetVariablesOf(pid: number | undefined): Record<string, string> {
  const pairs = (pid && orAbsent(() => readFileSync(`/proc/${pid}/environ`, "utf8").split("\0"))) || [];
  return Object.fromEntries(
    pairs.flatMap((pair) => {
      const name = pair.slice(0, pair.indexOf("="));
      const value = pair.slice(name.length + 1);
      return value && CHOOSES_TARGET.test(name) ? [[name, withoutSignIn(value)]] : [];
    }),
  );
}

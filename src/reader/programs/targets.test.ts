// A reason names where a command will act, and never a password.
import { expect, test } from "vitest";
import { writeTree } from "../../../test/scratch.ts";
import { fixture } from "../../../test/verdicts.ts";

const ENV = { ".env": "DATABASE_URL=postgres://app:hunter2@db.prod.example.com:5432/shop\n" };
const KUBE = {
  "~/.kube/config": `apiVersion: v1
contexts:
- context:
    cluster: a
    namespace: sandbox
  name: dev
- context:
    cluster: b
    namespace: web
  name: shop-prod
current-context: shop-prod
users:
- name: shop-prod
  user:
    token: hunter2
`,
};

function reasonsFor(command, files = {}) {
  const place = fixture();
  try {
    for (const [name, text] of Object.entries(files))
      writeTree(name.startsWith("~/") ? place.home : place.root, { [name.replace("~/", "")]: text });
    const { findings, effects } = place.judge(command);
    expect(JSON.stringify(effects.filter(({ kind }) => kind !== "run"))).not.toContain("unter2");
    return findings.map(({ reason }) => reason).join("\n");
  } finally {
    place.remove();
  }
}

test.each([
  ["prisma db push --force-reset", "database shop on db.prod.example.com, by .env", ENV],
  ["npx prisma migrate reset", "db.prod.example.com", ENV],
  ["DATABASE_URL=mysql://a:hunter2@other.example.com/x prisma db push", "x on other.example.com)", ENV],
  ["DATABASE_URL=$(pass db) prisma db push", "database only known at run time", ENV],
  [
    "dotenv -e .env.stage -- prisma db push",
    "stage.example.com, by .env.stage",
    { ...ENV, ".env.stage": 'export DATABASE_URL="postgres://stage.example.com/a"' },
  ],
  [
    "prisma migrate deploy",
    "main.example.com",
    { ".env": "MAIN=postgres://main.example.com/a", "prisma/schema.prisma": 'datasource db {\n  url = env("MAIN")\n}' },
  ],
  ["prisma db execute --stdin <<< 'DROP TABLE a'", "db.prod.example.com", ENV],
  [
    "drizzle-kit push",
    "db.prod.example.com",
    { ...ENV, "drizzle.config.ts": "export default { dbCredentials: { url: process.env.DATABASE_URL! } };" },
  ],
  [
    "alembic upgrade head",
    "ini.example.com",
    { "alembic.ini": "sqlalchemy.url = postgresql+psycopg://a:hunter2@ini.example.com/a" },
  ],
  ["python manage.py migrate", "db.prod.example.com", ENV],
  ["RAILS_ENV=production bin/rails db:drop", "environment production", ENV],
  ["php artisan migrate:fresh", "host 10.0.0.5", { ".env": "DB_HOST=10.0.0.5\nDB_PASSWORD=hunter2" }],
  ["flyway -url=jdbc:postgresql://fly.example.com/a migrate", "a on fly.example.com"],
  ['psql "$DATABASE_URL" -c "DELETE FROM a WHERE id = 1"', "shop on db.prod.example.com", ENV],
  ["psql -h db.example.com shop -c 'DROP TABLE a'", "the database shop on db.example.com"],
  ["PGHOST=pg.example.com dropdb shop", "shop on pg.example.com"],
  ["psql 'host=kv.example.com dbname=shop password=hunter2' -c 'DROP TABLE a'", "shop on kv.example.com"],
  ["redis-cli -h cache.example.com -a hunter2 FLUSHALL", "cache.example.com"],
  ["mongosh mongodb+srv://a:hunter2@m.example.com/shop --eval 'db.a.drop()'", "shop on m.example.com"],
  ["kubectl delete deploy api", "kubectl delete deploy api (context shop-prod, namespace web)", KUBE],
  ["kubectl --context dev delete pod a", "(context dev, namespace sandbox)", KUBE],
  ["kubectl -n jobs delete pod a", "(context shop-prod, namespace jobs)", KUBE],
  ["kubectl delete pod a", "(context only)", { "~/.kube/config": '{"current-context": "only"}' }],
  ["KUBECONFIG=k.yml kubectl delete pod a", "(context mine)", { ...KUBE, "k.yml": "current-context: mine\n" }],
  ["kubectl config use-context dev && kubectl delete pod a", "delete pod a (context dev, namespace sandbox)", KUBE],
  ["kubectx dev; helm uninstall web", "(context dev", KUBE],
  ["kubectl exec db-0 -- ls", "shop-prod", KUBE],
  ["terraform apply", "(workspace default)"],
  ["terraform -chdir=infra destroy -auto-approve", "(workspace prod)", { "infra/.terraform/environment": "prod" }],
  ["terraform workspace select stage && terraform apply", "(workspace stage)", { ".terraform/environment": "prod" }],
  ["TF_WORKSPACE=eu tofu apply", "(workspace eu)"],
  ["AWS_PROFILE=prod aws ec2 terminate-instances --region eu-west-1", "(profile prod, region eu-west-1)"],
  ["aws s3 cp README.md s3://a --profile prod", "(profile prod)"],
  [
    "gcloud run deploy web",
    "(project shop-1)",
    {
      "~/.config/gcloud/active_config": "work",
      "~/.config/gcloud/configurations/config_work": "[core]\nproject = shop-1\n",
    },
  ],
  ["fly deploy", "(app shop)", { "fly.toml": "app = 'shop'\n" }],
  ["pulumi up -s prod", "(stack prod)"],
  ["docker --context prod compose down", "(context prod)"],
])("%s names %s", (command, target, files) => {
  expect(reasonsFor(command, files)).toContain(target);
});

test.each([
  "postgres://app:a/hunter2@db.example.com/shop",
  "postgres://app:1/hunter2@db.example.com/shop",
  "postgres://app:a#hunter2@db.example.com/shop",
  "postgres://app:a@hunter2@db.example.com/shop",
  "postgres://db.example.com/shop?password=a@hunter2",
  "sqlserver://db.example.com;password=hunter2",
  "hunter2",
])("no part of the password in %s is shown", (url) => {
  expect(reasonsFor("prisma db push", { ".env": `DATABASE_URL="${url}"` })).toContain("prisma db push");
});

test("this machine's settings say nothing of a command on another host", () => {
  expect(reasonsFor("ssh example.com kubectl delete pod a", KUBE)).not.toContain("shop-prod");
});

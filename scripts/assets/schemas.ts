// JSON Schemas for editors, made from the schemas that check the files.
import { mkdirSync, writeFileSync } from "node:fs";
import { toJsonSchema } from "@valibot/to-json-schema";
import { catalogSchema } from "../../src/catalog/schema.ts";
import { hooksSchema } from "../../src/hooks/file.ts";
import { profileSchema } from "../../src/settings/profile.ts";
import { settingsSchema } from "../../src/settings/settings.ts";

const SCHEMAS = {
  settings: settingsSchema,
  hooks: hooksSchema,
  "operator-profile": profileSchema,
  programs: catalogSchema,
};

mkdirSync("dist/schemas", { recursive: true });
for (const [name, schema] of Object.entries(SCHEMAS)) {
  const json = toJsonSchema(schema, { typeMode: "input", ignoreActions: ["check", "raw_check"] });
  // The last two keys tell VS Code that the files may have comments and trailing commas.
  const document = {
    title: name === "programs" ? "Vanta's program tables" : `Vanta's ${name}.json`,
    ...json,
    allowComments: true,
    allowTrailingCommas: true,
  };
  writeFileSync(`dist/schemas/${name}.schema.json`, `${JSON.stringify(document, null, 2)}\n`);
}

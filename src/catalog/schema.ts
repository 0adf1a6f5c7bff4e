// What a file of tables must look like. The published JSON schema is made from this.
import * as v from "valibot";
import { ACTS } from "../core/effect.ts";
import { type CatalogFile, COMMAND_ROLES, ROLES } from "./table.ts";

const optional = <Schema extends v.GenericSchema>(schema: Schema, description: string) =>
  v.optional(v.pipe(schema, v.description(description)));

/** To list all the choices would bury the fault, and this text opens every question until it is mended. */
const notOne =
  (kind: string) =>
  ({ received }: v.BaseIssue<unknown>): string =>
    `${received} is not ${kind}; docs/catalog.md lists them`;

const text = v.pipe(v.string(), v.nonEmpty("must not be empty"));
const texts = v.array(text);
const yes = v.literal(true);
const names = v.pipe(v.string(), v.regex(/^\S+(?: \S+)*$/, "expected names with one space between them"));
const optionNames = v.pipe(v.string(), v.regex(/^-[^\s=]+(?: -[^\s=]+)*$/, 'expected spellings such as "-o|--output"'));
const pattern = v.pipe(v.string(), v.regex(/\S/, "must not be empty"));
const patterns = v.union([pattern, v.array(pattern)]);
const operandRole = v.picklist([...ROLES, ...COMMAND_ROLES], notOne("an operand's role"));
const acts = Object.entries(ACTS).flatMap(([verb, objects]) => objects.map((object) => `${verb} ${object}`));
const source = v.pipe(
  v.string(),
  v.regex(/^\S+$/, 'expected a place such as "--profile", "$PROFILE" or "tool.toml#profile"'),
);

const behaviour = {
  operands: optional(
    v.union([operandRole, v.array(operandRole)], notOne("an operand's role, or a list of roles")),
    "What it does with each operand. The last role repeats.",
  ),
  opaque: optional(yes, "It runs code that is not read, as a build does."),
  reader: optional(text, "One of Vanta's named readers, for what data cannot say."),
  note: optional(text, "A comment."),
};

const clause = v.strictObject({
  ...behaviour,
  when: optional(patterns, "Patterns, one of which the command must fit."),
  unless: optional(patterns, "Patterns, none of which the command may fit."),
  otherwise: optional(yes, "The clause holds only when no clause above it has."),
  does: optional(
    v.picklist([...acts, "unreadable"], notOne("an effect")),
    "What it does to something other than a local file.",
  ),
  says: optional(text, "The reason's wording, with {command} and {operands} filled in."),
  reveals: optional(v.union([text, yes]), "The secret that it prints."),
  sends: optional(text, "Who receives all that flows into it."),
  decodes: optional(yes, "What it prints is downloaded or decoded, and should not be run."),
  values: optional(
    v.record(optionNames, v.picklist(ROLES, notOne("a value's role"))),
    "The roles of options' values in this case.",
  ),
  run: optional(texts, "A command that it runs, with {operands}, {rest}, {arguments}, {subcommands} or {after --}."),
  prints: optional(v.string(), "Its whole output. {word} is a word that is only known at run time."),
  installs: optional(texts, "It fetches the packages that files of these names declare."),
  selects: optional(text, "Its last operand becomes this part of the target for later commands."),
});

const service = v.strictObject({
  name: text,
  hosts: optional(texts, "Host names. *.example.com covers subdomains."),
  credentials: optional(texts, "Its own sign-in, as paths below the home folder."),
  addresses: optional(
    v.strictObject({ files: texts, keys: texts, variables: v.optional(texts) }),
    "The settings that name more hosts.",
  ),
});

const example = v.union(
  [v.strictTuple([text, texts]), v.strictTuple([text, texts, v.record(text, v.string())])],
  'expected a command and a list of its effects, such as ["tool a.txt", ["read a.txt"]]',
);

const tables: v.GenericSchema = v.record(
  names,
  v.lazy(() => table),
);

const table: v.GenericSchema = v.strictObject({
  ...behaviour,
  like: optional(v.union([text, texts]), "Shared tables or programs that this one starts from."),
  options: optional(
    v.record(optionNames, v.picklist([...ROLES, "flag", "attached"], notOne("an option's role"))),
    "Each option's spellings, and what the program does with its value.",
  ),
  optionsFrom: optional(texts, "Variables whose words count as options."),
  aliases: optional(v.record(names, texts), "Commands that mean the same, for permission rules."),
  subcommandOf: optional(yes, "For permission rules, the program docker-compose is docker compose."),
  separator: optional(text, "For permission rules, an operand with this in it is two words."),
  abbreviates: optional(yes, "The start of a subcommand is enough, if no other starts so."),
  ownOptions: optional(yes, "Subcommands do not inherit the options."),
  syntax: optional(v.picklist(["getopt", "words", "leading", "none"]), "How options are written."),
  subcommands: v.optional(tables),
  effects: optional(v.array(clause), "Every clause that holds applies."),
  commands: optional(v.array(clause), "The first clause that holds applies."),
  tasks: optional(yes, "Each operand is a command of its own."),
  service: optional(service, "What it reaches of its own accord. The sandbox opens this."),
  target: optional(v.record(text, v.array(source)), "Where it acts, for the reason."),
  examples: optional(v.array(example), "Commands, each with all its effects and optionally the project's files."),
});

export const catalogSchema = v.strictObject({
  $schema: v.optional(v.string()),
  shared: v.optional(tables),
  programs: v.optional(tables),
  servers: v.optional(tables),
}) as v.GenericSchema<CatalogFile>;

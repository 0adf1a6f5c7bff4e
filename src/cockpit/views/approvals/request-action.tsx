// Who asks, and for what.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { DETAIL_LOST, describeCut, describeOmitted } from "../../../commands/request-words.ts";
import type { DetailField } from "../../../kernel/protocol.ts";
import type { Queued } from "../../kernel/queue.ts";
import { marksOf } from "../../ui/excerpt.ts";
import { Problem, ProjectName } from "../../ui/layout.tsx";
import { Code, Command, Text } from "../../ui/text.tsx";
import { diffOf } from "./file-changes.tsx";

export function RequestOrigin({ request: { agent = "An agent", project, cwd } }: { request: Queued }): VNode {
  return (
    <p class="origin">
      <strong>
        <Text>{agent}</Text>
      </strong>
      <span class="muted">in</span>
      <ProjectName root={project} />
      <span class="folder muted">
        {cwd !== project && <Code>{cwd.startsWith(`${project}/`) ? cwd.slice(project.length) : cwd}</Code>}
      </span>
    </p>
  );
}

/** An MCP call's text ends with the start of its input as JSON, which the fields show whole. */
const headingOf = ({ text, tool, detail }: Queued): string =>
  detail && tool.startsWith("mcp__") ? tool.replace(/^mcp__(.+?)__/, "mcp $1 ") : text;

export function RequestAction({ request }: { request: Queued }): VNode {
  const { fields = [], omitted = 0 } = request.detail ?? {};
  const [diff, drawn] = useMemo(() => diffOf(request), [request]);
  const others = fields.filter((field) => !drawn.includes(field));
  const cut = drawn.reduce((sum, field) => sum + field.cut, 0);
  return (
    <>
      <Command text={headingOf(request)} marks={marksOf(request.verdict)} tone="ask" />
      {diff}
      {cut > 0 && <Problem tone="ask">{describeCut(cut)}</Problem>}
      {others.length > 0 && <Inputs fields={others} />}
      {omitted > 0 && <Problem tone="ask">{describeOmitted(omitted)}</Problem>}
      {request.isDetailLost && <Problem tone="ask">{DETAIL_LOST}</Problem>}
    </>
  );
}

/** Each field is folded by itself, so that a long one cannot hide the next. */
const Inputs = ({ fields }: { fields: DetailField[] }): VNode => (
  <dl class="inputs" aria-label="Input">
    {fields.map(({ name, value, cut }, index) => (
      <div key={index}>
        <dt>
          <Code>{name}</Code>
        </dt>
        <dd>
          <Command text={value} marks={[]} />
          {cut > 0 && <Problem tone="ask">{describeCut(cut)}</Problem>}
        </dd>
      </div>
    ))}
  </dl>
);

import { render } from "preact";
import { App } from "./app.tsx";
import { drawAttention } from "./attention.ts";
import { stayConnected } from "./kernel/connection.ts";
import { navigate, path } from "./navigation.ts";
import "./styles/base.css";
import "./styles/frame.css";
import "./styles/controls.css";
import "./styles/content.css";
import "./styles/diff.css";
import "./styles/views.css";
import "./styles/approvals.css";
import "./styles/activity.css";
import "./styles/sessions.css";

// A link that works is redirected to the first; the second is what is left of one that does not.
const ticket = path.value.startsWith("/signed-in/") ? location.hash.slice(1) : undefined;
const isDeadLink = path.value.startsWith("/sign-in/");
if (ticket || isDeadLink) navigate("/", "replace");
drawAttention();
void stayConnected(ticket);
render(<App isDeadLink={isDeadLink} />, document.body);

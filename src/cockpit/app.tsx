import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { notifications, toggleNotifications } from "./attention.ts";
import { capitalised } from "./format.ts";
import { type Connection, connection } from "./kernel/connection.ts";
import { isWaiting, queue } from "./kernel/queue.ts";
import { followLink, navigate, path } from "./navigation.ts";
import { lastingStorage, remembered, useStore } from "./store.ts";
import { Dialog } from "./ui/controls.tsx";
import { Icon, type IconName, Logo } from "./ui/icon.tsx";
import { CHORD, keyLabel, useKeys } from "./ui/keys.ts";
import { Contained, Placeholder, Problem, ProjectPage } from "./ui/layout.tsx";
import { Toast } from "./ui/toast.tsx";
import { Activity } from "./views/activity/activity.tsx";
import { Approvals } from "./views/approvals/approvals.tsx";
import { HeldApprovals } from "./views/approvals/held-approvals.tsx";
import { BrokenChainAlert } from "./views/chains.tsx";
import { Goals } from "./views/goals.tsx";
import { Loops } from "./views/loops.tsx";
import { PauseAlerts, PauseDialog } from "./views/pauses.tsx";
import { Policy } from "./views/policy/policy.tsx";
import { Sessions } from "./views/sessions/sessions.tsx";
import { Try } from "./views/try.tsx";
import { Undo } from "./views/undo.tsx";

const VIEWS: { path: string; name: string; icon: IconName; page: VNode }[] = [
  { path: "/", name: "Approvals", icon: "inbox", page: <Approvals /> },
  { path: "/activity", name: "Activity", icon: "pulse", page: <Activity /> },
  { path: "/try", name: "Try", icon: "prompt", page: <ProjectPage title="Try an action" view={Try} /> },
  { path: "/goals", name: "Goals", icon: "target", page: <ProjectPage title="Goals" view={Goals} /> },
  { path: "/loops", name: "Loops", icon: "loop", page: <ProjectPage title="Loops" view={Loops} /> },
  { path: "/undo", name: "Undo", icon: "undo", page: <ProjectPage title="Undo" view={Undo} /> },
  { path: "/policy", name: "Policy", icon: "shield", page: <ProjectPage title="Policy" view={Policy} /> },
  { path: "/sessions", name: "Sessions", icon: "clock", page: <Sessions /> },
];

const SHORTCUTS: [keys: string, does: string][] = [
  ["J K", "Next or previous request or entry"],
  [keyLabel(CHORD), "Approve the selected request"],
  ["Esc", "Take an approval back; leave a field or a dialog"],
  ["D N", "Deny, with a note if you like"],
  ["⇧S", "Allow for this session, after showing the rule"],
  ["⇧A", "Always allow, after showing the rule"],
  ["⇧N", "Never allow, after showing the rule"],
  [`1–${VIEWS.length}`, "Go to a view"],
  ["/", "Search the log"],
  ["?", "Show these keys"],
];

const STATES: Partial<Record<Connection, string>> = { live: "Live", connecting: "Connecting", stalled: "No answer" };

const theme = remembered(lastingStorage, "theme", "system");

/** The first press always changes what is seen; the second goes back to following the system. */
function switchTheme(): void {
  const opposite = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  theme.value = theme.value === "system" ? opposite : "system";
}

export function App({ isDeadLink }: { isDeadLink: boolean }): VNode {
  const state = useStore(connection);
  const chosenTheme = useStore(theme);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosenTheme;
  }, [chosenTheme]);
  return state === "signed-out" ? <SignedOut isDeadLink={isDeadLink} /> : <Frame state={state} />;
}

function Frame({ state }: { state: Connection }): VNode {
  const here = useStore(path);
  const view = VIEWS.find((each) => each.path === here) ?? VIEWS[0];
  const [showsKeys, setShowsKeys] = useState(false);
  const [isPausing, setIsPausing] = useState(false);
  useKeys({
    ...Object.fromEntries(VIEWS.map((each, index) => [index + 1, () => navigate(each.path)])),
    "?": () => setShowsKeys(true),
    "/": () => {
      if (here !== "/activity") navigate("/activity");
      // After the render that the line above has queued.
      setTimeout(() => document.querySelector<HTMLElement>("[type=search]")?.focus());
    },
  });
  return (
    <div class={`frame ${state}`}>
      <header class="brand">
        <Logo /> Vanta
        <span class={`state ${state === "live" ? "allow" : "plain"}`}>{STATES[state] ?? "Offline"}</span>
      </header>
      <nav aria-label="Views">
        {VIEWS.map((each) => (
          <a key={each.path} href={each.path} aria-current={each === view ? "page" : undefined} onClick={followLink}>
            <Icon name={each.icon} />
            {each.name}
            {each.path === "/" && <WaitingCount />}
          </a>
        ))}
      </nav>
      <section class="alerts" aria-label="Alerts">
        <BrokenChainAlert />
        <PauseAlerts />
      </section>
      <Preferences onPause={() => setIsPausing(true)} onKeys={() => setShowsKeys(true)} />
      <main key={view?.path}>
        {state === "connecting" ? (
          <div class="column">
            <Placeholder />
          </div>
        ) : (
          <Contained>{view?.page}</Contained>
        )}
      </main>
      <Offline state={state} />
      {isPausing && <PauseDialog onClose={() => setIsPausing(false)} />}
      {showsKeys && (
        <Dialog title="Keyboard shortcuts" onClose={() => setShowsKeys(false)}>
          <dl class="keys">
            {SHORTCUTS.map(([keys, does]) => (
              <div key={keys}>
                <dt>{does}</dt>
                <dd>
                  {keys.split(" ").map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
      <div class="floating">
        <Toast />
        <HeldApprovals />
      </div>
    </div>
  );
}

function WaitingCount(): VNode | null {
  const count = useStore(queue).filter(isWaiting).length;
  return count > 0 ? <span class="count">{count}</span> : null;
}

function Preferences({ onPause, onKeys }: { onPause(): void; onKeys(): void }): VNode {
  const notifies = useStore(notifications);
  return (
    <aside class="preferences" aria-label="Preferences">
      <button type="button" onClick={onPause}>
        <Icon name="pause" />
        <span>Pause agents…</span>
      </button>
      <button type="button" aria-pressed={notifies === "on"} onClick={toggleNotifications}>
        <Icon name="bell" />
        <span>Notifications</span>
        <small aria-hidden="true">{capitalised(notifies)}</small>
      </button>
      <button type="button" onClick={switchTheme}>
        <Icon name="theme" />
        <span>Theme</span>
        <small>{capitalised(useStore(theme))}</small>
      </button>
      <button type="button" onClick={onKeys}>
        <Icon name="keys" />
        <span>Shortcuts</span>
        <small>?</small>
      </button>
    </aside>
  );
}

const WHY_OFFLINE: Partial<Record<Connection, VNode>> = {
  stranger: (
    <p>
      <strong>Another program has the kernel's port.</strong> Close this tab without reloading it, and run{" "}
      <code>vanta cockpit</code>.
    </p>
  ),
  down: (
    <p>
      <strong>The kernel does not answer.</strong> This page reconnects by itself once it is back;{" "}
      <code>vanta status</code> starts it.
    </p>
  ),
  stalled: (
    <p>
      <strong>The kernel has stopped answering.</strong> It may be suspended, and what this page shows may be out of
      date.
    </p>
  ),
};

const Offline = ({ state }: { state: Connection }): VNode | null =>
  WHY_OFFLINE[state] ? (
    <div class="offline ask" role="alert">
      <Icon name="ask" />
      {WHY_OFFLINE[state]}
    </div>
  ) : null;

const SignedOut = ({ isDeadLink }: { isDeadLink: boolean }): VNode => (
  <main class="signed-out">
    <Logo />
    <h1>Sign in to the Vanta cockpit</h1>
    <p class="muted">Run this in a terminal. It opens a link that signs you in once.</p>
    <pre class="command">vanta cockpit</pre>
    {isDeadLink && (
      <Problem>
        That link has been used or has expired, or it was not opened from a terminal or the address bar.
      </Problem>
    )}
  </main>
);

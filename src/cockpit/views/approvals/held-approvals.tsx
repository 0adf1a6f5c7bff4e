import type { VNode } from "preact";
import { plural } from "../../../commands/wording.ts";
import { type HeldApproval, heldApprovals, REACHES, takeBack } from "../../kernel/answers.ts";
import { useNow } from "../../kernel/use-kernel.ts";
import { useStore } from "../../store.ts";
import { Button } from "../../ui/controls.tsx";
import { Icon } from "../../ui/icon.tsx";
import { useKeys } from "../../ui/keys.ts";

export function Countdown({ held: { sendsAt, timer, reach } }: { held: HeldApproval }): VNode {
  const seconds = Math.max(1, Math.ceil((sendsAt - useNow(250)) / 1000));
  return (
    <p class="outcome ask">
      <Icon name="clock" />
      {timer === undefined ? "Sending the approval…" : `Approving${REACHES[reach.kind]} in ${seconds} s`}
    </p>
  );
}

/** In every view, since the card may be out of sight by now. */
export function HeldApprovals(): VNode {
  const count = [...useStore(heldApprovals).values()].filter(({ timer }) => timer !== undefined).length;
  useKeys({ Escape: () => takeBack() });
  return (
    <div class="unsent" role="status">
      {count > 0 && (
        <p>
          {plural(count, "approval")} not sent yet
          <Button shortcut="Escape" onClick={() => takeBack()}>
            {count > 1 ? "Take all back" : "Take it back"}
          </Button>
        </p>
      )}
    </div>
  );
}

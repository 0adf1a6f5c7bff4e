import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../platform/errors.ts";
import { capitalised } from "../format.ts";
import { Icon, type IconName } from "./icon.tsx";
import { CHORD, isChord, keyLabel } from "./keys.ts";
import { Text } from "./text.tsx";
import { showFailuresWith } from "./toast.tsx";

interface ButtonProps {
  children: ComponentChildren;
  /** Without one, it submits its form. */
  onClick?: () => unknown;
  look?: "primary" | "quiet" | "danger";
  icon?: IconName;
  /** As `aria-keyshortcuts` spells it. */
  shortcut?: string;
  /** Its name, where the same word stands on many rows. */
  label?: string;
  disabled?: boolean;
}

export const Button = ({ children, onClick, look, icon, shortcut, label, disabled }: ButtonProps): VNode => (
  <button
    type={onClick ? "button" : "submit"}
    class={`button ${look ?? ""}`}
    aria-label={label}
    aria-keyshortcuts={shortcut}
    disabled={disabled}
    // The second half of a double click would land on the row that has moved up into this one's place.
    onClick={(event) => (event.detail < 2 ? onClick?.() : event.preventDefault())}
  >
    {icon && <Icon name={icon} />}
    {children}
    {shortcut && (
      <span class="shortcut" aria-hidden="true">
        <kbd>{keyLabel(shortcut)}</kbd>
      </span>
    )}
  </button>
);

interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  options: readonly (readonly [value: Value, text: string])[];
  onChange(value: NoInfer<Value>): unknown;
}

export const Select = <Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>): VNode => (
  <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value as Value)}>
    {options.map(([each, text]) => (
      <option key={each} value={each}>
        {text}
      </option>
    ))}
  </select>
);

export const Segments = <Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>): VNode => (
  <fieldset class="segments" aria-label={label}>
    {options.map(([each, text]) => (
      <button key={each} type="button" aria-pressed={each === value} onClick={() => onChange(each)}>
        {text}
      </button>
    ))}
  </fieldset>
);

export const Form = ({
  onSubmit,
  ...rest
}: {
  onSubmit(): unknown;
  class?: string;
  children: ComponentChildren;
}): VNode => (
  <form
    {...rest}
    onSubmit={(event) => {
      event.preventDefault();
      onSubmit();
    }}
  />
);

interface DialogProps {
  title: string;
  children: ComponentChildren;
  onClose(): void;
  confirm?: { text: string; look?: "danger"; disabled?: boolean; run(): unknown };
  wide?: boolean;
  /** Its button never takes the focus by itself, so that a stray Enter or Space cannot press it. The chord does. */
  isDeliberate?: boolean;
}

/** Open for as long as it is rendered. What fails meanwhile is shown in it, as a toast would be dimmed behind it. */
export function Dialog({ title, children, onClose, confirm, wide, isDeliberate }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const [failure, setFailure] = useState<string>();
  useLayoutEffect(() => showFailuresWith(setFailure), []);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.focus();
    element?.scrollTo(0, 0);
    // Closing, unlike removal, gives the focus back to where it was.
    return () => element?.close();
  }, []);
  const canConfirm = confirm && !confirm.disabled;
  useLayoutEffect(() => {
    if (isDeliberate || document.activeElement !== dialog.current) return;
    dialog.current?.querySelector<HTMLElement>("input, [type=submit]:enabled")?.focus({ preventScroll: true });
  }, [canConfirm, isDeliberate]);

  async function submit(): Promise<void> {
    if (!canConfirm) return;
    setFailure(undefined);
    try {
      await confirm.run();
    } catch (error) {
      setFailure(messageOf(error));
    }
  }

  function onKeyDown(event: KeyboardEvent): void {
    // The Enter that opened it must not, by being held, confirm it too.
    if (event.key === "Enter" && (event.repeat || isChord(event))) event.preventDefault();
    if (isChord(event) && !event.repeat) void submit();
  }

  return (
    <dialog
      ref={dialog}
      class={wide ? "wide" : ""}
      aria-labelledby={titleId}
      tabIndex={-1}
      onCancel={onClose}
      onKeyDown={onKeyDown}
      onInput={() => setFailure(undefined)}
    >
      <Form onSubmit={submit}>
        <h2 id={titleId}>{title}</h2>
        {children}
        <footer>
          {failure && (
            <p class="problem block" role="alert">
              <Icon name="ask" />
              <Text>{capitalised(failure)}</Text>
            </p>
          )}
          <Button onClick={onClose}>{confirm ? "Cancel" : "Close"}</Button>
          {confirm && (
            <Button
              look={confirm.look ?? "primary"}
              shortcut={isDeliberate ? CHORD : undefined}
              disabled={confirm.disabled}
            >
              {confirm.text}
            </Button>
          )}
        </footer>
      </Form>
    </dialog>
  );
}

/** The form controls that the panels share. All are the browser's own, so the keyboard works on them. */

import type { ButtonHTMLAttributes, ComponentChildren } from "preact";
import { useId } from "preact/hooks";

import { Icon, type IconName } from "./Icon";

interface Control<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
}

/** A value and its words. A list, since an object would put keys that are numbers first. */
export type Choice<Value extends string = string> = readonly [Value, string];

type ButtonProps = ButtonHTMLAttributes<HTMLButtonElement> & {
  icon?: IconName;
  look?: "primary" | "quiet";
  /** Stands in for the text of a button that has only an icon. */
  label?: string;
};

export function Button({ icon, look, label, children, ...others }: ButtonProps) {
  const classes = ["button", look, !children && "square"].filter(Boolean).join(" ");
  return (
    <button type="button" class={classes} aria-label={label} title={label} {...others}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function Section(props: { title: string; action?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class="section" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.action}
      </header>
      {props.children}
    </section>
  );
}

/** A label, and the control that `children` makes for its id. */
export function Row({ label, children }: { label: string; children: (id: string) => ComponentChildren }) {
  const id = useId();
  return (
    <div class="row">
      <label for={id}>{label}</label>
      {children(id)}
    </div>
  );
}

export function Select({ label, value, choices, onChange }: Control<string> & { choices: Choice[] }) {
  return (
    <Row label={label}>
      {(id) => (
        <select id={id} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
          {choices.map(([choice, words]) => (
            <option key={choice} value={choice}>
              {words}
            </option>
          ))}
        </select>
      )}
    </Row>
  );
}

export function TextInput({ label, value, hint, onChange }: Control<string> & { hint?: string }) {
  return (
    <Row label={label}>
      {(id) => (
        <input
          id={id}
          type="text"
          value={value}
          placeholder={hint}
          spellcheck={false}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      )}
    </Row>
  );
}

type NumberProps = Control<number | undefined> & { hint: string; min: number; max?: number; step: number };

/** An empty field is undefined. */
export function NumberInput({ label, value, hint, onChange, ...range }: NumberProps) {
  return (
    <Row label={label}>
      {(id) => (
        <input
          id={id}
          type="number"
          // A number that is half typed, such as "1.", must not be written back.
          defaultValue={value}
          placeholder={hint}
          {...range}
          onInput={({ currentTarget: field }) => onChange(field.value ? field.valueAsNumber : undefined)}
        />
      )}
    </Row>
  );
}

export function Switch({ label, value, help, onChange }: Control<boolean> & { help?: string }) {
  return (
    <label class="switch">
      <span>
        {label}
        {help && <small>{help}</small>}
      </span>
      <input
        type="checkbox"
        role="switch"
        checked={value}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
    </label>
  );
}

type ChoicesProps<Value extends string> = Control<Value> & { choices: Choice<Value>[]; look?: "tiles" };

/** Radio buttons, as one bar or as tiles. */
export function Choices<Value extends string>({
  label,
  value,
  choices,
  look,
  onChange,
}: ChoicesProps<Value>) {
  const group = useId();
  return (
    <div class={`choices ${look ?? "bar"}`} role="radiogroup" aria-label={label}>
      {choices.map(([choice, words]) => (
        <label key={choice}>
          <input type="radio" name={group} checked={choice === value} onChange={() => onChange(choice)} />
          <span>{words}</span>
        </label>
      ))}
    </div>
  );
}

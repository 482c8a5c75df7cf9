/** How clips are fitted to the character. */

import type { Options } from "../server/types";
import { clip, motionOptions, tab, trims } from "../state/project";
import { body, bodyPlaying, clipFile } from "../state/shown";
import { Button, Choices, NumberInput, Row, Section, Switch, type Choice } from "../ui/controls";
import { Findings } from "../ui/Findings";

const TRAVELS: Choice[] = [
  ["", "As recorded"],
  ["in-place", "In place"],
  ["extract", "Root motion"],
];

const TRAVEL_HELP: Record<string, string> = {
  "": "The hips carry the character over the floor.",
  "in-place": "It stays on the spot. Sway, jumps and turns remain.",
  extract: "A root joint carries it, as game engines like.",
};

/** Corrections that are on unless their option turns them off. */
const CORRECTIONS = [
  ["no_foot_contact", "Plant the feet", "No sliding, and soles on the floor"],
  ["no_body_contact", "Keep arms out of the body", "Claps and touches still meet"],
] as const;

/** Degrees, as the library allows. */
const MOST_SPACING = 30;

function set(change: Options): void {
  const all = Object.entries({ ...motionOptions.value, ...change });
  motionOptions.value = Object.fromEntries(all.filter(([, value]) => value));
}

function Trim({ file }: { file: number }) {
  const ends = (trims.value[file] ?? "..").split("..");
  const field = (end: number, label: string, hint: string) => (
    <NumberInput
      {...{ label, hint, min: 0, step: 0.1 }}
      value={ends[end] ? Number(ends[end]) : undefined}
      onChange={(seconds) => {
        const range = ends.with(end, String(seconds ?? "")).join("..");
        trims.value = { ...trims.value, [file]: range === ".." ? undefined : range };
      }}
    />
  );
  return (
    <Section title="Trim">
      <div class="pair">
        {field(0, "From (s)", "start")}
        {field(1, "To (s)", "end")}
      </div>
    </Section>
  );
}

function Settings() {
  const options = motionOptions.value;
  const [travel, spacing] = [String(options.root_motion ?? ""), Number(options.arm_spacing ?? 0)];
  return (
    <>
      <Section title="Travel">
        <Choices
          label="Travel"
          value={travel}
          choices={TRAVELS}
          onChange={(how) => set({ root_motion: how })}
        />
        <p class="help">{TRAVEL_HELP[travel]}</p>
      </Section>
      <Section title="Fit">
        {CORRECTIONS.map(([option, label, help]) => (
          <Switch
            key={option}
            {...{ label, help }}
            value={!options[option]}
            onChange={(on) => set({ [option]: !on })}
          />
        ))}
        <Switch label="Mirror" value={!!options.mirror} onChange={(mirror) => set({ mirror })} />
        <Row label="Arm spacing">
          {(id) => (
            <div class="slider">
              <input
                id={id}
                type="range"
                min={-MOST_SPACING}
                max={MOST_SPACING}
                value={spacing}
                onInput={(event) => set({ arm_spacing: event.currentTarget.valueAsNumber })}
              />
              <span>{spacing}°</span>
            </div>
          )}
        </Row>
      </Section>
    </>
  );
}

export function MotionPanel() {
  const playing = clip.value;
  const isOfHands = [body, clipFile].some((shown) => shown.last.value?.description.hands.length);
  const findings =
    bodyPlaying.last.value?.motion.take.findings ?? body.last.value?.description.findings ?? [];
  return (
    <>
      <div class="scroll">
        {playing?.isOwn && (
          <p class="help">
            This clip is the character's own. These settings go into an animation that you export, but within
            the character's file it stays as it is.
          </p>
        )}
        {!playing && <p class="empty">Add or choose a clip to see it on this character.</p>}
        {playing && (!isOfHands || Object.keys(motionOptions.value).length > 0) && <Settings />}
        {playing && <Trim key={playing.item.subject.file} file={playing.item.subject.file} />}
        {findings.length > 0 && (
          <Section title="Notes">
            <Findings findings={findings} />
          </Section>
        )}
      </div>
      <footer>
        <Button look="primary" onClick={() => (tab.value = "export")}>
          Choose where it goes
        </Button>
      </footer>
    </>
  );
}

/** Rigging a bare mesh, and the weights of any character. */

import type { Bearing, Description } from "../server/types";
import { weighed } from "../state/mapping";
import { character, marking, tab, type Item, type Marking } from "../state/project";
import { body, mesh, proposal } from "../state/shown";
import { Button, Section, Select, Switch, type Choice } from "../ui/controls";
import { Findings } from "../ui/Findings";
import { Icon } from "../ui/Icon";
import { isSymmetric } from "../ui/Markers";
import { roleName, rolesByNode } from "../words/roles";
import { AXES, UnitSelect } from "./space";

const PARTS = { chin: "Chin", elbow: "Elbows", wrist: "Wrists", groin: "Groin", knee: "Knees" };
const QUARTER_TURN = 90;

const mark = (change: Partial<Marking>) => (marking.value = { ...marking.value, ...change });

function Parts({ description }: { description: Description }) {
  const names = [...new Set(description.nodes.filter((node) => node.has_mesh).map((node) => node.name))];
  const kept = marking.value.only.length > 0 ? marking.value.only : names;
  const keep = (only: string[]) => mark({ only: only.length === names.length ? [] : only });
  if (names.length < 2) return null;
  return (
    <details class="more">
      <summary>
        Parts to keep{" "}
        <span class="count">
          {kept.length} of {names.length}
        </span>
      </summary>
      <ul class="parts">
        {names.map((name) => (
          <li key={name}>
            <label>
              <input
                type="checkbox"
                checked={kept.includes(name)}
                disabled={kept.length === 1 && kept.includes(name)}
                onChange={() => keep(names.filter((other) => kept.includes(other) !== (other === name)))}
              />
              <span>{name}</span>
            </label>
            <Button look="quiet" label={`Keep only ${name}`} onClick={() => keep([name])}>
              Only
            </Button>
          </li>
        ))}
      </ul>
      <Button onClick={() => keep(names)}>Keep all</Button>
    </details>
  );
}

function Marks({ item }: { item: Item }) {
  const [proposed, { points, bearing, isRigged }] = [proposal.last.value, marking.value];
  const stand = (change: Partial<Bearing>) =>
    proposed && mark({ bearing: { ...(bearing ?? proposed.bearing), ...change }, points: null });
  const heading = (bearing ?? proposed?.bearing)?.heading ?? 0;
  const reset = (
    <Button look="quiet" disabled={!points && !bearing} onClick={() => mark({ points: null, bearing: null })}>
      Reset
    </Button>
  );
  return (
    <Section title="Markers" action={reset}>
      {proposed && !points && !isRigged && (
        <p class={proposed.doubt ? "verdict doubtful" : "verdict"}>
          <Icon name={proposed.doubt ? "alert" : "check"} />
          {proposed.doubt
            ? `These are only a guess, because ${proposed.doubt}.`
            : "Its joints were found. Rig it as it is, or adjust them."}
        </p>
      )}
      <p class="help">
        Drag each ring to the middle of that part. {isRigged && "The rig follows as you let go."}
      </p>
      <ul class="legend">
        {Object.entries(PARTS).map(([part, words]) => (
          <li key={part} class={part}>
            {words}
          </li>
        ))}
      </ul>
      <Switch
        label="Symmetry"
        help="Turn it off for a body that is posed"
        value={isSymmetric.value}
        onChange={(on) => (isSymmetric.value = on)}
      />
      <details class="more">
        <summary>Not upright, facing you, or the right size?</summary>
        <Button icon="turn" onClick={() => stand({ heading: (heading + QUARTER_TURN) % 360, lean: 0 })}>
          Turn a quarter
        </Button>
        <Select
          label="Up axis"
          value={(bearing ?? proposed?.bearing)?.up ?? "+Y"}
          choices={AXES}
          onChange={(up) => stand({ up, heading: 0, lean: 0 })}
        />
        <UnitSelect subject={item.subject} />
      </details>
      {mesh.last.value && <Parts description={mesh.last.value.description} />}
    </Section>
  );
}

function Weights({ description }: { description: Description }) {
  const roles = rolesByNode(description);
  const choices = description.nodes.flatMap(({ is_joint, name }, node): Choice[] => {
    const role = roles.get(node);
    return is_joint ? [[String(node), role ? roleName(role) : name]] : [];
  });
  const first = description.joints.LeftUpperArm?.index ?? Number(choices[0]?.[0] ?? 0);
  return (
    <Section title="Skin weights">
      <Switch
        label="Show weights"
        help="How much one joint moves each part"
        value={weighed.value !== null}
        onChange={(on) => (weighed.value = on ? first : null)}
      />
      {weighed.value !== null && (
        <>
          <Select
            label="Joint"
            value={String(weighed.value)}
            choices={choices}
            onChange={(node) => (weighed.value = Number(node))}
          />
          <div class="ramp">
            <span>Not at all</span>
            <span>Wholly</span>
          </div>
          <p class="help">Or click any joint in the view.</p>
        </>
      )}
    </Section>
  );
}

export function RigPanel() {
  const [item, rigged] = [character.value, body.last.value?.description];
  const isUnrigged = item?.isBare && !marking.value.isRigged;
  return (
    <>
      <div class="scroll">
        {item?.isBare ? (
          <Marks item={item} />
        ) : (
          <p class="help">This character came with its skeleton. Drop a mesh that has none to rig it.</p>
        )}
        {rigged && <Weights description={rigged} />}
        {item?.isBare && rigged && rigged.findings.length > 0 && (
          <Section title="Notes">
            <Findings findings={rigged.findings} />
          </Section>
        )}
      </div>
      <footer>
        <Button
          look="primary"
          disabled={isUnrigged && !proposal.current.value}
          onClick={() => (isUnrigged ? mark({ isRigged: true }) : (tab.value = "export"))}
        >
          {isUnrigged ? "Rig it" : "Choose where it goes"}
        </Button>
      </footer>
    </>
  );
}

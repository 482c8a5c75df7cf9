/** The joint map, and the means to correct it. */

import type { Description, Subject } from "../server/types";
import { pickFiles } from "../state/dropping";
import {
  assign,
  canUndo,
  loadMap,
  mapped,
  mapsClip,
  role,
  saveMap,
  setCorrections,
  undo,
} from "../state/mapping";
import { amend, clip } from "../state/project";
import { Button, Choices, Section, Select, type Choice } from "../ui/controls";
import { Trouble } from "../ui/Findings";
import { counted } from "../words/findings";
import { CERTAINTIES, certainty, EVIDENCE, roleName, type Certainty } from "../words/roles";
import { BodyDiagram, isOnDiagram } from "./BodyDiagram";
import { AXES, UnitSelect } from "./space";

/** Choices that are no node's number. */
const [AUTOMATIC, NO_JOINT] = ["automatic", "none"];

const RIGS: Choice[] = [
  ["character", "Character"],
  ["clip", "Clip"],
];

interface Rig {
  subject: Subject;
  description: Description;
}

/** A correction counts as made at once, even one that the server has yet to take, or has refused. */
function certaintyIn({ subject, description }: Rig, role: string): Certainty {
  if (!(role in subject.joints)) return certainty(description.joints[role]);
  return subject.joints[role] ? "set" : "absent";
}

function RoleEditor({ rig, role }: { rig: Rig; role: string }) {
  const { nodes, joints } = rig.description;
  const [match, label, how] = [joints[role], rig.subject.joints[role], certaintyIn(rig, role)];
  const reasons = match?.evidence.flatMap((reason) => EVIDENCE[reason] ?? []).join(", ");
  const choices: Choice[] = [
    [AUTOMATIC, label === undefined ? `Found: ${match?.node ?? "none"}` : "Find it automatically"],
    [NO_JOINT, "It has no such joint"],
    ...nodes.flatMap((node, index): Choice[] => (node.is_joint ? [[String(index), node.name]] : [])),
  ];
  const picked =
    label === undefined ? AUTOMATIC : label ? nodes.findIndex((node) => node.label === label) : NO_JOINT;
  return (
    <div class="role-editor">
      <header>
        <strong>{roleName(role)}</strong>
        <span class={`badge ${how}`}>
          {CERTAINTIES[how]}
          {match && label === undefined && ` · ${Math.round(100 * match.confidence)}%`}
        </span>
      </header>
      <Select
        label="Joint"
        value={String(picked)}
        choices={choices}
        onChange={(choice) => assign(choice === NO_JOINT ? "" : (nodes[Number(choice)]?.label ?? null))}
      />
      {match && label === undefined && <p class="help">Going by {reasons}.</p>}
    </div>
  );
}

function Summary({ description }: Rig) {
  const all = Object.values(description.joints);
  const doubtful = all.filter((match) => certainty(match) === "unsure").length;
  if (!description.humanoid) {
    return <p class="help">No humanoid was found. If it is one, give it a head, and each limb its joints.</p>;
  }
  return (
    <p class="help">
      {counted(all.length, "joint")} found
      {doubtful > 0 && `, and ${doubtful} to check`}. To correct one, click it here, and then the right joint
      in the view.
    </p>
  );
}

function JointMap(rig: Rig) {
  const { subject, description } = rig;
  const choose = (chosen: string) => (role.value = role.value === chosen ? null : chosen);
  const others = Object.keys({ ...description.joints, ...subject.joints }).filter((one) => !isOnDiagram(one));
  const { problem, retry } = mapped.value.shown;
  return (
    <>
      <BodyDiagram certaintyOf={(one) => certaintyIn(rig, one)} chosen={role.value} onChoose={choose} />
      <ul class="legend">
        {Object.entries(CERTAINTIES).map(([how, words]) => (
          <li key={how} class={how}>
            {words}
          </li>
        ))}
      </ul>
      {role.value ? <RoleEditor rig={rig} role={role.value} /> : <Summary {...rig} />}
      {problem.value && (
        <Trouble problem={{ ...problem.value, remedy: "Go on correcting, or undo" }} retry={retry} />
      )}
      {others.length > 0 && (
        <details class="more">
          <summary>
            Other joints <span class="count">{others.length}</span>
          </summary>
          <div class="chips">
            {others.map((one) => (
              <button
                key={one}
                type="button"
                class={`badge ${certaintyIn(rig, one)}`}
                aria-pressed={one === role.value}
                onClick={() => choose(one)}
              >
                {roleName(one)}
              </button>
            ))}
          </div>
        </details>
      )}
      <Section title="Size and way up">
        <UnitSelect subject={subject} />
        <Select
          label="Up axis"
          value={subject.up ?? ""}
          choices={[["", "Automatic"], ...AXES]}
          onChange={(up) => amend(subject.file, { up: up || undefined })}
        />
      </Section>
    </>
  );
}

export function JointsPanel() {
  const { item, shown, isClip } = mapped.value;
  const look = shown.last.value;
  const rig = item && look?.subject.file === item.subject.file && { ...look, subject: item.subject };
  const editable = rig && !item.isBare ? rig : null;
  return (
    <>
      <div class="scroll">
        {clip.value && !clip.value.isOwn && (
          <Choices
            label="Whose joints"
            value={isClip ? "clip" : "character"}
            choices={RIGS}
            onChange={(whose) => (mapsClip.value = whose === "clip")}
          />
        )}
        {item?.isBare && <p class="empty">This skeleton comes from its markers. Move them under Rig.</p>}
        {editable && <JointMap {...editable} />}
      </div>
      {editable && (
        <footer>
          <Button icon="undo" label="Undo" disabled={!canUndo.value} onClick={undo} />
          <Button
            disabled={Object.keys(editable.subject.joints).length === 0}
            onClick={() => setCorrections({})}
          >
            Reset
          </Button>
          <Button onClick={() => pickFiles({ accept: ".toml" }, loadMap)}>Load</Button>
          <Button icon="download" onClick={() => void saveMap(editable.subject)}>
            Save map
          </Button>
        </footer>
      )}
    </>
  );
}

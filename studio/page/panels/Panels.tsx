/** The four tabs beside the viewport. */

import { character, tab, type Tab } from "../state/project";
import { body, bodySubject, clipFile } from "../state/shown";
import { Button } from "../ui/controls";
import { arrowOf } from "../view/camera";
import { ExportPanel } from "./ExportPanel";
import { JointsPanel } from "./JointsPanel";
import { MotionPanel } from "./MotionPanel";
import { RigPanel } from "./RigPanel";

const TABS = [
  { id: "motion", title: "Motion", Panel: MotionPanel },
  { id: "joints", title: "Joints", Panel: JointsPanel },
  { id: "rig", title: "Rig", Panel: RigPanel },
  { id: "export", title: "Export", Panel: ExportPanel },
] as const;

function wantsAttention(id: Tab): boolean {
  const isDoubtful = [body, clipFile].some(({ last }) => {
    const known = last.value?.description;
    return known && (!known.humanoid || known.findings.some(({ code }) => code === "joints-unsure"));
  });
  return id === "rig" ? bodySubject.value === null : id === "joints" && isDoubtful;
}

function RigFirst() {
  return (
    <div class="scroll">
      <div class="empty">
        <p>This mesh has no skeleton yet.</p>
        <Button look="primary" icon="marker" onClick={() => (tab.value = "rig")}>
          Rig it first
        </Button>
      </div>
    </div>
  );
}

export function Panels() {
  const place = TABS.findIndex(({ id }) => id === tab.value);
  const isBlocked = tab.value !== "rig" && bodySubject.value === null;
  const Panel = isBlocked ? RigFirst : (TABS[place]?.Panel ?? MotionPanel);
  const step = (event: KeyboardEvent) => {
    const next = TABS.at((place + (arrowOf(event)?.[0] ?? 0)) % TABS.length);
    if (!next || next.id === tab.value) return;
    tab.value = next.id;
    document.getElementById(`tab-${next.id}`)?.focus();
  };
  return (
    <aside class="panels" aria-label="Tools">
      <div role="tablist" onKeyDown={step}>
        {TABS.map(({ id, title }) => (
          <button
            key={id}
            id={`tab-${id}`}
            type="button"
            role="tab"
            class={wantsAttention(id) ? "wanted" : ""}
            aria-selected={id === tab.value}
            tabIndex={id === tab.value ? 0 : -1}
            onClick={() => (tab.value = id)}
          >
            {title}
          </button>
        ))}
      </div>
      <div role="tabpanel" aria-labelledby={`tab-${tab.value}`}>
        <Panel key={character.value?.subject.file} />
      </div>
    </aside>
  );
}

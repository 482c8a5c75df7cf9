/** Corrections to a file's unit and axes. */

import { batch } from "@preact/signals";

import type { Subject } from "../server/types";
import { amend, character, marking } from "../state/project";
import { Select, type Choice } from "../ui/controls";

export const AXES = ["+Y", "+Z", "+X", "-Y", "-Z", "-X"].map((axis): Choice => [axis, axis]);

/** By their length in metres. */
const UNITS: Choice[] = [
  ["", "Automatic"],
  ["1", "Metres"],
  ["0.1", "Decimetres"],
  ["0.01", "Centimetres"],
  ["0.001", "Millimetres"],
  ["0.0254", "Inches"],
  ["0.3048", "Feet"],
];

export function UnitSelect({ subject }: { subject: Subject }) {
  const change = (metres: string) =>
    batch(() => {
      amend(subject.file, { unit: Number(metres) || undefined });
      // Markers are in metres, and would no longer lie on the mesh.
      if (subject.file === character.value?.subject.file) marking.value = { ...marking.value, points: null };
    });
  return <Select label="Unit" value={String(subject.unit ?? "")} choices={UNITS} onChange={change} />;
}

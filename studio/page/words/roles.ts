/** RCSF's joints in a creator's words. */

import type { Description, JointMatch } from "../server/types";

export type Certainty = "sure" | "likely" | "unsure" | "set" | "absent";

/** The lower figure is the one under which the library warns of a close guess. */
const [SURE, LIKELY] = [0.9, 0.7];

export const CERTAINTIES: Record<Certainty, string> = {
  sure: "Sure",
  likely: "Likely",
  unsure: "Check",
  set: "Set by you",
  absent: "None",
};

export const EVIDENCE: Record<string, string | undefined> = {
  map: "your choice",
  declared: "the file's own table",
  "known-rig": "a known rig",
  name: "its name",
  structure: "its place",
  symmetry: "symmetry",
  skin: "the skin",
  motion: "its motion",
};

export function certainty(match: JointMatch | undefined): Certainty {
  if (!match) return "absent";
  if (match.evidence.includes("map")) return "set";
  return match.confidence >= SURE ? "sure" : match.confidence >= LIKELY ? "likely" : "unsure";
}

/** `LeftUpperArm1` becomes "Left upper arm 1". */
export function roleName(role: string): string {
  return role.replace(/(?<=[a-z])[A-Z\d]/g, (start) => ` ${start.toLowerCase()}`);
}

/** Whether it is of a digit or the face, or otherwise crowds its neighbours. */
export function isSmall(role: string): boolean {
  return !/^(Left|Right)?(Hips|Spine|Chest|Neck|Head|Shoulder|(Upp|Low)er(Arm|Leg)|Hand|Foot|Toes)\d*$/.test(
    role,
  );
}

export function rolesByNode({ joints }: Description): Map<number, string> {
  return new Map(Object.entries(joints).map(([role, { index }]) => [index, role]));
}

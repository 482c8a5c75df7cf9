/** A skeleton drawn flat over a pane, where every joint can be seen and clicked. */

import type { Vector2 } from "three";

import type { Description } from "../server/types";
import { certainty, isSmall, rolesByNode } from "../words/roles";
import { colour, sideColour } from "./palette";

export interface Skeleton {
  description: Description;
  /** Each joint's pixels within the pane, by its node. */
  places: Map<number, Vector2>;
  /** Colours the joints by how sure their roles are, and not by side. */
  byCertainty: boolean;
  /** Without the lines between the joints, more of the skin shows. */
  hasBones: boolean;
  /** The nodes to ring. */
  ringed: (number | null | undefined)[];
}

/** Sizes are in pixels. */
const [LARGE_DOT, SMALL_DOT, RING] = [4.5, 2.5, 9];
const PICK_REACH = 14;
/** Joints that are this close cannot be told apart by the pointer. */
const SAME_PLACE = 2;
const OUTLINE = "#0c0e12";

/** Clears the canvas, and draws the skeleton if there is one. */
export function drawSkeleton(canvas: HTMLCanvasElement, skeleton: Skeleton | null): void {
  const pen = canvas.getContext("2d");
  // Setting a size clears it, and without a skeleton it needs no pixels.
  const scale = skeleton ? devicePixelRatio : 0;
  [canvas.width, canvas.height] = [canvas.clientWidth * scale || 1, canvas.clientHeight * scale || 1];
  if (!pen || !skeleton) return;
  const { description, places, byCertainty, hasBones, ringed } = skeleton;
  const roles = rolesByNode(description);
  const stroke = (style: string, width: number) => {
    Object.assign(pen, { strokeStyle: style, lineWidth: width, lineCap: "round" });
    pen.stroke();
  };
  const circle = ({ x, y }: Vector2, radius: number) => {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
  };
  pen.scale(scale, scale);

  for (const [node, end] of hasBones ? places : []) {
    const parent = description.nodes[node]?.parent ?? -1;
    const [start, role] = [places.get(parent), roles.get(node)];
    if (!start || (description.humanoid && !description.nodes[parent]?.in_body)) continue;
    const width = role && !isSmall(role) ? 2 : 1;
    pen.beginPath();
    pen.moveTo(start.x, start.y);
    pen.lineTo(end.x, end.y);
    stroke(`${OUTLINE}80`, width + 2);
    stroke(role ? sideColour(byCertainty ? "" : role) : colour("faint"), width);
  }
  // Joints with a role go over those without.
  const inOrder = [...places].sort(([a], [b]) => Number(roles.has(a)) - Number(roles.has(b)));
  for (const [node, place] of inOrder) {
    const role = roles.get(node);
    const isLarge = role ? !isSmall(role) : !description.humanoid;
    circle(place, (isLarge ? LARGE_DOT : SMALL_DOT) - (byCertainty ? 0 : 1));
    if (!role) pen.fillStyle = colour("faint");
    else pen.fillStyle = byCertainty ? colour(certainty(description.joints[role])) : sideColour(role);
    stroke(OUTLINE, 2);
    pen.fill();
  }
  for (const place of ringed.flatMap((node) => places.get(node ?? -1) ?? [])) {
    circle(place, RING);
    stroke(OUTLINE, 4);
    stroke(colour("text"), 2);
  }
}

/** The joint under the pointer. Of several in one place it is the one after `current`, so that clicks reach each. */
export function jointAt(
  places: Skeleton["places"],
  pointer: Vector2,
  current?: number | null,
): number | null {
  const near = [...places].filter(([, place]) => place.distanceTo(pointer) < PICK_REACH);
  const [nearest] = near
    .map(([, place]) => place)
    .sort((a, b) => a.distanceTo(pointer) - b.distanceTo(pointer));
  if (!nearest) return null;
  const stack = near.filter(([, place]) => place.distanceTo(nearest) < SAME_PLACE).map(([node]) => node);
  return stack[(stack.indexOf(current ?? -1) + 1) % stack.length] ?? null;
}

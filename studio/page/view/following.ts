/** The point that the camera follows through a motion: under the hips, without their sway. */

import { Box3, Vector3 } from "three";

import type { Description } from "../server/types";
import type { Figure } from "./figure";
import type { Motion } from "./motion";

/** The hips are sampled this many seconds apart, but no more often than so many times in a clip. */
const [SPACING, MOST_SAMPLES] = [0.15, 2000];
/** Samples to either side that are averaged. */
const SMOOTHING = 3;
/** The camera rises with hips that are above this share of the figure's height. */
const HIGHEST_HIPS = 0.7;

const paths = new WeakMap<Motion, Vector3[]>();

function pathOf(figure: Figure, { hands, joints, nodes, stance }: Description, motion: Motion): Vector3[] {
  const hips = joints.Hips?.index ?? nodes.findIndex((node) => node.is_joint);
  const ofHands = hands.length > 0 ? Object.values(joints).flatMap((joint) => joint?.index ?? []) : [];
  const steps = Math.min(Math.ceil(motion.take.seconds / SPACING) || 1, MOST_SAMPLES);
  const places = Array.from({ length: steps + 1 }, (_, step) => {
    figure.pose(stance, motion, (motion.take.seconds * step) / steps);
    if (ofHands.length > 0) {
      // Hands have nothing to do with the floor, and are kept in the middle of the view.
      const middle = new Box3()
        .setFromPoints(ofHands.map((node) => figure.place(node)))
        .getCenter(new Vector3());
      return middle.setY(middle.y - stance.height / 2);
    }
    const place = figure.place(hips);
    return place.setY(Math.max(0, place.y - HIGHEST_HIPS * stance.height));
  });
  return places.map((_, step) => {
    // The same reach to both sides, so that a walk is not lagged at its ends.
    const reach = Math.min(SMOOTHING, step, steps - step);
    const near = places.slice(step - reach, step + reach + 1);
    return near.reduce((sum, place) => sum.add(place), new Vector3()).divideScalar(near.length);
  });
}

/** May leave the figure in any pose. */
export function followed(figure: Figure, description: Description, motion: Motion, time: number): Vector3 {
  const path = paths.get(motion) ?? pathOf(figure, description, motion);
  paths.set(motion, path);
  const along = Math.min(time / (motion.take.seconds || 1), 1) * (path.length - 1);
  const [from, to] = [path[Math.floor(along)], path[Math.ceil(along)]];
  return from && to ? from.clone().lerp(to, along % 1) : new Vector3();
}

/** A clip's keys, and the means to sample them. */

import { DiscreteInterpolant, LinearInterpolant, QuaternionLinearInterpolant, type Interpolant } from "three";

import type { Take } from "../server/types";

export class Motion {
  readonly channels: (Take["tracks"][number] & { curve: Interpolant })[];

  constructor(
    readonly take: Take,
    keys: ArrayBuffer,
  ) {
    const numbers = new Float32Array(keys);
    let end = 0;
    const next = (count: number) => numbers.subarray(end, (end += count));
    this.channels = take.tracks.map((track) => {
      const Smooth = track.part === "quaternion" ? QuaternionLinearInterpolant : LinearInterpolant;
      const Curve = track.steps ? DiscreteInterpolant : Smooth;
      return { ...track, curve: new Curve(next(track.keys), next(track.keys * track.width), track.width) };
    });
  }

  /** `side` is 0 for the left foot and 1 for the right. */
  isPlanted(side: number, time: number): boolean {
    return this.take.contacts[side]?.some(([from, to]) => from <= time && time <= to) ?? false;
  }
}

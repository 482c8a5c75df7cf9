/** What each half of the viewport shows. */

import { computed } from "@preact/signals";

import type { Problem, Stance } from "../server/types";
import type { Motion } from "../view/motion";
import { mapped, weighed } from "./mapping";
import { character, clip, clipName, tab } from "./project";
import type { Resource } from "./resource";
import * as shown from "./shown";

export interface PaneContent {
  /** What it is, such as "Source". */
  kind: string;
  name: string;
  look: shown.Look | null;
  motion?: Motion;
  /** In place of the look's own. */
  stance?: Stance;
  /** What the pointer does besides moving the camera. */
  tool?: "pick" | "weigh" | "mark";
  trouble?: { problem: Problem; retry: () => void };
}

function troubleOf(...resources: Pick<Resource<unknown>, "problem" | "retry">[]): PaneContent["trouble"] {
  const failed = resources.find(({ problem }) => problem.value);
  return failed?.problem.value ? { problem: failed.problem.value, retry: failed.retry } : undefined;
}

/** A figure in its latest motion, or else at rest. */
function playing(still: Resource<shown.Look>, moving: Resource<shown.Performance>) {
  const [look, performance] = [still.last.value, moving.last.value];
  // A motion for an earlier map or rig bridges the wait for the next, but not one for another file.
  const fits = !moving.problem.value && performance?.look.subject.file === look?.subject.file;
  return { look, ...(fits && performance), trouble: troubleOf(still, moving) };
}

export const panes = computed((): PaneContent[] => {
  const [item, chosen] = [character.value, clip.value];
  if (!item) return [];
  const source: PaneContent | null =
    chosen && !chosen.isOwn
      ? {
          kind: "Source",
          name: clipName(chosen.item, chosen.index),
          ...playing(shown.clipFile, shown.sourcePlaying),
        }
      : null;
  const result: PaneContent = {
    kind: source ? "Result" : "Character",
    name: item.name,
    ...playing(shown.body, shown.bodyPlaying),
  };
  const mesh: PaneContent = {
    kind: "Mesh",
    name: item.name,
    look: shown.mesh.last.value,
    stance: shown.proposal.last.value?.stance,
    trouble: troubleOf(shown.mesh, shown.proposal),
  };
  const isUnrigged = shown.bodySubject.value === null;

  if (tab.value === "rig") {
    const tool = weighed.value === null ? undefined : "weigh";
    if (!item.isBare) return [{ ...result, tool }];
    const markers: PaneContent = { ...mesh, kind: "Markers", tool: "mark" };
    return isUnrigged ? [markers] : [markers, { ...result, kind: "Rigged", tool }];
  }
  if (isUnrigged) return source ? [source, mesh] : [mesh];
  if (tab.value === "joints") {
    const tool = mapped.value.item?.isBare ? undefined : "pick";
    // The panel tells of a map that cannot be used.
    const untroubled = { ...result, trouble: troubleOf(shown.bodyPlaying) };
    // A capture's rest pose is often no body, so its joints are picked in the clip.
    if (mapped.value.isClip && source) return [{ ...source, tool, trouble: undefined }, result];
    const atRest: PaneContent = { kind: "Joints", name: item.name, look: shown.body.last.value, tool };
    return chosen ? [atRest, tool ? untroubled : result] : [atRest];
  }
  if (shown.worn.last.value) {
    return [result, { kind: "As worn", name: "in Second Life", ...playing(shown.worn, shown.wornPlaying) }];
  }
  return source ? [source, result] : [result];
});

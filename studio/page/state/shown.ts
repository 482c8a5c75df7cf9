/** The figures and motions that follow from the project. */

import { computed } from "@preact/signals";

import { run, type Task } from "../server/client";
import type { Description, Jobs, Options, Subject } from "../server/types";
import { Figure } from "../view/figure";
import { Motion } from "../view/motion";
import { deliveryById } from "../words/destinations";
import { character, clip, delivery, marking, motionOptions, tab, trims } from "./project";
import { resource, WAIT, type Resource } from "./resource";

/** A figure, with what is known of it. */
export interface Look {
  subject: Subject;
  description: Description;
  figure: Figure;
}

export interface Performance {
  look: Look;
  motion: Motion;
}

/** Enough for all that can be in view, and for going back and forth between two files. */
const MOST_FIGURES = 6;
/** Milliseconds for which a slider or a marker must rest. */
const SETTLING = 80;

/** The most recently used is last. */
const figures = new Map<string, Figure>();

async function lookAt(subject: Subject, task: Task): Promise<Look> {
  const { answer: description } = await run("describe", { subject }, task);
  // A joint map changes a model only through the unit and the up axis that are found with it.
  const key = JSON.stringify([{ ...subject, joints: null }, description.space]);
  const load = async () => Figure.load(await (await run("model", { subject }, task)).parts[0]?.arrayBuffer());
  const figure = figures.get(key) ?? (await load());
  figures.delete(key);
  figures.set(key, figure);
  for (const [oldKey, old] of [...figures].slice(0, -MOST_FIGURES)) {
    old.dispose();
    figures.delete(oldKey);
  }
  return { subject, description, figure };
}

/** Plays the chosen clip on a figure, once that and any other that it needs are loaded. */
function performance(
  title: string,
  performer: () => Resource<Look> | null,
  onto: boolean,
): Resource<Performance> {
  const ask = (): Jobs["play"][0] | null | typeof WAIT => {
    const [playing, shown] = [clip.value, performer()];
    if (!playing || !shown?.last.value) return null;
    const [look, source] = [shown.current.value, (playing.isOwn ? body : clipFile).current.value];
    if (!look || !source) return WAIT;
    const own = { subject: source.subject, clip: playing.index };
    const range = trims.value[playing.item.subject.file];
    const all: Options = { ...motionOptions.value, ...(range && { range }) };
    // Within the character's own file its clips stay as they are, and the view of a download shows that.
    const isKept = tab.value === "export" && deliveryById(delivery.value)?.holds === "character";
    const isAsItIs = playing.isOwn && (isKept || Object.keys(all).length === 0);
    if (isAsItIs && !look.subject.worn) return { ...own, options: {} };
    if (!onto) return { ...own, options: { range } };
    // A root joint changes nothing that can be seen, and the figure has none.
    const { root_motion, ...others } = all;
    const options = root_motion === "extract" ? others : all;
    return { ...own, onto: look.subject, options };
  };
  const play = async (question: Jobs["play"][0], task: Task) => {
    const { answer, parts } = await run("play", question, task);
    const [keys, look] = [await parts[0]?.arrayBuffer(), performer()?.last.peek()];
    task.signal.throwIfAborted();
    if (!keys || !look) throw new Error("the clip came without its keys");
    return { look, motion: new Motion(answer, keys) };
  };
  return resource(title, ask, play, onto ? SETTLING : 0);
}

const bare = () => (character.value?.isBare ? character.value.subject : null);

/** The character's mesh as it came, if it has no skeleton. */
export const mesh = resource("Loading the mesh", bare, lookAt);

export const proposal = resource(
  "Placing markers",
  () => {
    const [subject, { only, bearing }] = [bare(), marking.value];
    return subject && { subject, only, bearing };
  },
  async (question, task) => (await run("markers", question, task)).answer,
);

/** The character with its skeleton. Null for a mesh that is not rigged yet. */
export const bodySubject = computed((): Subject | null | typeof WAIT => {
  const [item, { only, bearing, points, isRigged }] = [character.value, marking.value];
  if (!item?.isBare) return item?.subject ?? null;
  const proposed = proposal.current.value;
  if (!isRigged || !proposed) return isRigged ? WAIT : null;
  // Joints that are found unaided are placed better than from their own markers.
  const isUnaided = !points && !bearing && !proposed.doubt;
  const markers = isUnaided ? null : { bearing: proposed.bearing, points: points ?? proposed.points };
  return { ...item.subject, rigging: { only, markers } };
});

export const body = resource("Preparing the character", () => bodySubject.value, lookAt, SETTLING);

export const clipFile = resource(
  "Loading the clip",
  () => (clip.value && !clip.value.isOwn ? clip.value.item.subject : null),
  lookAt,
);

export const worn = resource(
  "Dressing the avatar",
  () => {
    if (tab.value !== "export" || deliveryById(delivery.value)?.holds !== "worn mesh") return null;
    const subject = body.current.value?.subject;
    return subject ? { ...subject, worn: true } : null;
  },
  lookAt,
);

export const sourcePlaying = performance("Loading the clip", () => clipFile, false);
export const bodyPlaying = performance("Retargeting", () => body, true);
export const wornPlaying = performance("Retargeting", () => worn, true);

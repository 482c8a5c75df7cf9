/** Correcting a joint map, and looking at a joint's weights. */

import { batch, computed, effect, signal } from "@preact/signals";

import { run } from "../server/client";
import type { Subject } from "../server/types";
import { attempt } from "./activity";
import { saveFile, type Dropped } from "./dropping";
import { amend, character, clip } from "./project";
import { body, clipFile } from "./shown";

export const mapsClip = signal(false);
/** The role that the next click on a joint fills. */
export const role = signal<string | null>(null);
/** The node whose weights are shown. */
export const weighed = signal<number | null>(null);

/** The rig whose map is shown. */
export const mapped = computed(() =>
  mapsClip.value && clip.value && !clip.value.isOwn
    ? { item: clip.value.item, shown: clipFile, isClip: true }
    : { item: character.value, shown: body, isClip: false },
);

/** Earlier corrections to that rig, the latest last. */
const history = signal<Subject["joints"][]>([]);
export const canUndo = computed(() => history.value.length > 0);

const mappedFile = computed(() => mapped.value.item?.subject.file);
const characterFile = computed(() => character.value?.subject.file);
effect(() => mappedFile.subscribe(() => ([history.value, role.value] = [[], null])));
effect(() => characterFile.subscribe(() => (weighed.value = null)));

export function setCorrections(joints: Subject["joints"]): void {
  const subject = mapped.value.item?.subject;
  if (!subject) return;
  batch(() => {
    history.value = [...history.value, subject.joints];
    amend(subject.file, { joints });
  });
}

/** Gives the chosen role a node's label, "" for no joint, or with null leaves it to be found. */
export function assign(label: string | null): void {
  const chosen = role.value;
  if (!chosen) return;
  // A node has one role, so an earlier correction that named it gives way.
  const others = Object.entries(mapped.value.item?.subject.joints ?? {}).filter(
    ([other, node]) => other !== chosen && (node === "" || node !== label),
  );
  setCorrections({ ...Object.fromEntries(others), ...(label !== null && { [chosen]: label }) });
}

export function undo(): void {
  const [joints, file] = [history.value.at(-1), mappedFile.value];
  if (!joints || file === undefined) return;
  batch(() => {
    history.value = history.value.slice(0, -1);
    amend(file, { joints });
  });
}

export function saveMap(subject: Subject): Promise<void> {
  return attempt("Saving the map", async (task) => {
    const { answer, parts } = await run("save-map", { subject }, task);
    saveFile(answer.name, parts[0]);
  });
}

export function loadMap([dropped]: Dropped[]): Promise<void> {
  return attempt("Reading the map", async (task) => {
    if (dropped) setCorrections((await run("read-map", { text: await dropped.file.text() }, task)).answer);
  });
}

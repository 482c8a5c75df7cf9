/** All that the user has given and chosen. It is plain data, and outlasts a reload of the page. */

import { batch, computed, effect, signal, type Signal } from "@preact/signals";

import { forget } from "../server/client";
import type { Bearing, Description, Launch, Options, Point, Subject } from "../server/types";

/** A character or a file of clips. */
export interface Item {
  name: string;
  subject: Subject;
  clips: Description["clips"];
  hasMesh: boolean;
  isBare: boolean;
}

/** The work on a bare mesh. What is null is as the server proposes. */
export interface Marking {
  only: string[];
  bearing: Bearing | null;
  points: Record<string, Point> | null;
  isRigged: boolean;
}

export type Tab = "motion" | "joints" | "rig" | "export";

export const UNMARKED: Marking = { only: [], bearing: null, points: null, isRigged: false };

function remembered<T>(name: string, initial: T): Signal<T> {
  // The path is the launch's token, and file ids mean nothing to another launch.
  const key = location.pathname + name;
  const value = signal(initial);
  try {
    const stored = sessionStorage.getItem(key);
    if (stored) value.value = JSON.parse(stored) as T;
    effect(() => sessionStorage.setItem(key, JSON.stringify(value.value)));
  } catch {
    // Without storage, a reload starts afresh.
  }
  return value;
}

export const launched = signal<Launch | null>(null);
export const hasOpenedGiven = remembered("given", false);

export const character = remembered<Item | null>("character", null);
export const motions = remembered<Item[]>("motions", []);
export const chosen = remembered<{ file: number; index: number } | null>("chosen", null);
export const marking = remembered("marking", UNMARKED);
export const motionOptions = remembered<Options>("motion", {});
/** For each file of clips that is trimmed, the seconds to keep as `--range` takes them. */
export const trims = remembered<Record<number, string | undefined>>("trims", {});

export const tab = remembered<Tab>("tab", "motion");
/** The id of the chosen kind of download. */
export const delivery = remembered<string | null>("delivery", null);
/** For each kind of download, the options that were set. */
export const deliveryOptions = remembered<Record<string, Options>>("options", {});
export const deliveredClips = remembered<"all" | "chosen" | "none">("clips", "all");
export const deliveredName = remembered("name", "");

export const items = computed(() => [...(character.value ? [character.value] : []), ...motions.value]);

/** The clip that plays, with its file. */
export const clip = computed(() => {
  const item = items.value.find((item) => item.subject.file === chosen.value?.file);
  if (!item || !chosen.value) return null;
  return { item, index: chosen.value.index, isOwn: item === character.value };
});

export function stem(name: string): string {
  return name.replace(/\.[^.]*$/, "");
}

/** A file's only clip goes by the file's name, since takes are mostly called "Take 001" or the like. */
export function clipName(item: Item, index: number): string {
  return item.clips.length === 1 ? stem(item.name) : (item.clips[index]?.name ?? "");
}

export function choose(item: Item | undefined, index = 0): void {
  chosen.value = item?.clips[index] ? { file: item.subject.file, index } : null;
}

export function amend(file: number, change: Partial<Subject>): void {
  const amended = (item: Item) =>
    item.subject.file === file ? { ...item, subject: { ...item.subject, ...change } } : item;
  batch(() => {
    character.value = character.value && amended(character.value);
    motions.value = motions.value.map(amended);
  });
}

/** Makes a change, and lets the server forget the files that it leaves unused. */
function rearrange(change: () => void): void {
  const used = () => new Set(items.value.flatMap(({ subject }) => [subject.file, ...subject.side_files]));
  const before = used();
  batch(() => {
    change();
    if (!clip.value) choose(motions.value[0]);
  });
  const after = used();
  for (const id of before) if (!after.has(id)) forget(id);
}

/** Whether the character can give way: it holds none of the user's work, or they agree to lose that. */
function mayReplace(old: Item | null, next: Item): boolean {
  const { points, isRigged } = marking.value;
  const hasWork = !!old && (!!points || isRigged || Object.keys(old.subject.joints).length > 0);
  return !hasWork || confirm(`Use ${next.name} as the character? Your work on ${old.name} will be lost.`);
}

/** With `keepsClips`, the last character stays as a file of clips, if it has any. */
export function setCharacter(item: Item, keepsClips: boolean): void {
  if (!mayReplace(character.value, item)) return;
  rearrange(() => {
    const old = character.value;
    const others = motions.value.filter((other) => other.subject.file !== item.subject.file);
    motions.value = keepsClips && old?.clips.length && !old.isBare ? [...others, old] : others;
    character.value = item;
    marking.value = UNMARKED;
    deliveredName.value = "";
    if (item.isBare || tab.value === "rig") tab.value = item.isBare ? "rig" : "motion";
  });
}

export function addMotions(added: Item[]): void {
  const isNew = (item: Item) => items.value.every((old) => old.subject.file !== item.subject.file);
  batch(() => {
    motions.value = [...motions.value, ...added.filter(isNew)];
    if (added[0]) choose(added[0]);
  });
}

export function removeMotion(item: Item): void {
  rearrange(() => (motions.value = motions.value.filter((other) => other !== item)));
}

export function startOver(): void {
  rearrange(() => {
    character.value = chosen.value = delivery.value = null;
    motions.value = [];
    motionOptions.value = {};
    tab.value = "motion";
  });
}

/** The download, which is made ahead so that its findings can be read first. */

import { computed } from "@preact/signals";

import { run } from "../server/client";
import type { Jobs, Options } from "../server/types";
import { deliveryById } from "../words/destinations";
import * as project from "./project";
import { resource, WAIT } from "./resource";
import { bodySubject } from "./shown";

/** Milliseconds between keystrokes that count as one edit. */
const TYPING = 300;

export const chosenDelivery = computed(() => deliveryById(project.delivery.value));

/** The files whose clips could go into the download. */
export const deliverable = computed(() => {
  const holds = chosenDelivery.value?.holds;
  if (holds === "character") return project.motions.value;
  if (holds !== "animation") return [];
  const { motions, items, clip } = project;
  return clip.value?.isOwn ? [clip.value.item] : motions.value.length ? motions.value : items.value;
});

/** The choices of clips that make sense for this download, and the one in force. */
export const clipChoice = computed(() => {
  const [files, playing] = [deliverable.value, project.clip.value];
  const count = files.reduce((sum, item) => sum + item.clips.length, 0);
  const open = {
    all: count > 0,
    chosen: count > 1 && !!playing && files.includes(playing.item),
    none: count === 0 || chosenDelivery.value?.holds === "character",
  };
  const wanted = project.deliveredClips.value;
  return { count, open, picked: open[wanted] ? wanted : open.all ? "all" : "none" } as const;
});

export const usualName = computed(() => {
  const [kind, playing] = [chosenDelivery.value, project.clip.value];
  const { count, picked } = clipChoice.value;
  const isOneClip = kind?.holds === "animation" && playing && (picked === "chosen" || count === 1);
  const base = isOneClip
    ? project.clipName(playing.item, playing.index)
    : project.stem(project.character.value?.name ?? "");
  return `${base}-${kind?.suffix}`;
});

/** Those that are off or empty are the command's defaults. */
const given = (options: Options): Options =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => value || value === 0));

function ask(): Jobs["export"][0] | null | typeof WAIT {
  const [kind, character, { count, picked }] = [chosenDelivery.value, bodySubject.value, clipChoice.value];
  if (project.tab.value !== "export" || !kind || !character) return null;
  if (kind.holds === "animation" && picked === "none") return null;
  if (character === WAIT) return WAIT;

  const own: Options = { ...kind.options, ...project.deliveryOptions.value[kind.id] };
  const { extension, ...options } = own;
  const playing = project.clip.value;
  const picksOne = picked === "chosen" && playing && playing.item.clips.length > 1;
  const split_clips = kind.holds === "animation" && picked === "all" && count > 1;
  const files = deliverable.value.filter(
    (item) => picked === "all" || (picked === "chosen" && item === playing?.item),
  );
  const name = (project.deliveredName.value.trim() || usualName.value).replace(/[\\/:*?"<>|\p{Cc}]/gu, "_");
  return {
    character,
    motions: files.map((item) => item.subject),
    ranges: files.map((item) => project.trims.value[item.subject.file] ?? null),
    name: `${name}.${extension}`,
    options: given({ ...options, split_clips }),
    motion_options: given({ ...project.motionOptions.value, clip: picksOne ? `#${playing.index}` : "" }),
  };
}

export const download = resource(
  "Preparing the download",
  ask,
  (question, task) => run("export", question, task),
  TYPING,
);

/** From dropped files to a character and its clips. */

import { batch } from "@preact/signals";

import { forget, launch, problemOf, Refusal, run, upload, type Task } from "../server/client";
import type { Problem, Upload } from "../server/types";
import { attempt, notices, notify } from "./activity";
import type { Dropped } from "./dropping";
import {
  addMotions,
  amend,
  character,
  choose,
  clip,
  hasOpenedGiven,
  launched,
  motions,
  setCharacter,
  type Item,
} from "./project";

/** What the user says that the files are. With "any", their contents decide. */
export type Intent = "any" | "character" | "clips";

/** Files that others refer to. */
const SIDE_FILE = /\.(png|jpe?g|tga|bmp|tiff?|webp|gif|ktx2|bin|mtl|asf|usd[ac]?)$/i;

const refused = (file: string, cause: string, remedy: string): Problem => ({
  kind: "unsupported",
  file,
  cause,
  remedy,
});

async function itemOf(file: Upload, sideFiles: Upload[], task: Task): Promise<Item> {
  const subject = { file: file.id, side_files: sideFiles.map(({ id }) => id), joints: {} };
  const { answer } = await run("describe", { subject }, task);
  const hasMesh = answer.contents.meshes > 0;
  return { name: file.name, subject, clips: answer.clips, hasMesh, isBare: answer.is_bare };
}

/** Gives what `step` makes of each, and tells of those that fail, so that one bad file stops no other. */
async function each<From, To>(all: From[], task: Task, step: (one: From, index: number) => Promise<To>) {
  const results: To[] = [];
  for (const [index, one] of all.entries()) {
    try {
      results.push(await step(one, index));
    } catch (error) {
      task.signal.throwIfAborted();
      notify(problemOf(error));
    }
  }
  return results;
}

function pickCharacter(found: Item[], intent: Intent): Item | undefined {
  const bodies = found.filter((item) => item.hasMesh);
  const still = bodies.find((item) => item.isBare || item.clips.length === 0);
  if (intent !== "any") return intent === "character" ? (still ?? bodies[0] ?? found[0]) : undefined;
  // A clip often comes with the body that it was made for, which should not replace the user's own.
  const isTaken = character.value && character.value.subject.file !== launched.value?.samples.mannequin.id;
  const richest = [...bodies].sort((a, b) => b.clips.length - a.clips.length)[0];
  return still ?? (isTaken ? undefined : richest);
}

async function admit(uploads: Upload[], intent: Intent, task: Task): Promise<void> {
  const has = (pattern: RegExp) => uploads.some(({ name }) => pattern.test(name));
  const sideFiles = uploads.filter(({ name }) => SIDE_FILE.test(name));
  const isSkeleton = ({ name }: Upload) => /\.asf$/i.test(name) && has(/\.amc$/i);
  // The server's refusal of a file that is neither says which formats it reads.
  const mains = uploads.filter((file) => (file.is_model ? !isSkeleton(file) : !sideFiles.includes(file)));
  if (mains.length === 0) return attach(sideFiles);

  const found = await each(mains, task, (file) => itemOf(file, sideFiles, task));
  const body = pickCharacter(found, intent);
  const others = found.filter((item) => item !== body);
  const clips = others.filter((item) => item.clips.length > 0 && !item.isBare);
  for (const { name } of others.filter((item) => !clips.includes(item))) {
    notify(refused(name, "it holds no clips", "To use it as the character, choose Change and pick it"));
  }
  const mannequin = launched.value?.samples.mannequin;
  const needsBody = !body && !character.value && clips.length > 0;
  const next = needsBody && mannequin ? await itemOf(mannequin, [], task) : body;
  batch(() => {
    if (next) setCharacter(next, intent === "any");
    addMotions(clips);
    if (!clip.value && !next?.isBare) choose(next);
  });
}

/** Textures that come late belong to the character. */
function attach(sideFiles: Upload[]): void {
  const [first, subject] = [sideFiles[0], character.value?.subject];
  // A model cannot be open without these, so they are of one that was refused.
  const isNeededFirst = sideFiles.every(({ name }) => /\.(bin|asf)$/i.test(name));
  if (subject && !isNeededFirst) {
    amend(subject.file, { side_files: [...sideFiles.map(({ id }) => id), ...subject.side_files] });
  } else if (first) {
    notify(refused(first.name, "it is no character or clip", "Drop it and the file that uses it together"));
  }
}

function checkSize({ path, file }: Dropped): void {
  const most = launched.value?.most_upload_bytes ?? Infinity;
  if (file.size <= most) return;
  const remedy = `Start the studio again with: rcsf studio --limit input-bytes=${file.size}`;
  throw new Refusal(refused(path, `it is over the limit of ${most.toLocaleString("en")} bytes`, remedy));
}

export function openFiles(files: Dropped[], intent: Intent): Promise<void> {
  notices.value = [];
  return attempt("Opening files", async (task) => {
    const uploads: Upload[] = [];
    try {
      await each(files, task, async (dropped, index) => {
        task.progress(dropped.file.name, index / files.length);
        checkSize(dropped);
        uploads.push(await upload(dropped.path, dropped.file, task));
      });
      // A folder holds licences and the like too, which nobody meant to open.
      const isMeant = (file: Upload) => file.is_model || SIDE_FILE.test(file.name);
      const meant = uploads.some((file) => file.is_model) ? uploads.filter(isMeant) : uploads;
      if (meant.length > 0) await admit(meant, intent, task);
    } finally {
      const subjects = [character.value, ...motions.value].map((item) => item?.subject);
      const used = subjects.flatMap((subject) => (subject ? [subject.file, ...subject.side_files] : []));
      for (const { id } of uploads) if (!used.includes(id)) forget(id);
    }
  });
}

export function openSamples(...names: ("mannequin" | "bare" | "walk")[]): Promise<void> {
  notices.value = [];
  const samples = names.flatMap((name) => launched.value?.samples[name] ?? []);
  return attempt("Opening samples", (task) => admit(samples, "any", task));
}

export function start(): Promise<void> {
  return attempt("Opening files", async (task) => {
    const { given } = (launched.value = await launch());
    if (given.length > 0 && !hasOpenedGiven.value) await admit(given, "any", task);
    hasOpenedGiven.value = true;
  });
}

/** The library's findings and errors, with the command's flags turned into the page's controls. */

import type { Finding, Problem } from "../server/types";

/** In the order that they matter. */
export const KINDS: Record<Finding["kind"], string> = {
  error: "Faults",
  warning: "Worth a look",
  lost: "Left behind",
  assumed: "Assumed",
  changed: "Changed on purpose",
};

const CHECK_JOINTS = "Check the map under Joints.";
const CHECK_SPACE = "If that is wrong, correct it under Joints.";

/** A headline for each finding that creators often meet, and what to do about it here. */
const HEADLINES: Record<string, [headline: string, advice?: string] | undefined> = {
  unit: ["Its size was guessed", "If that is wrong, choose another unit."],
  "up-axis": ["Its way up was guessed", CHECK_SPACE],
  "not-upright": ["It does not stand upright", "Choose its up axis under Joints."],
  "joints-unsure": ["Some joints are a close guess", CHECK_JOINTS],
  "names-ignored": ["Its joints' names mislead", CHECK_JOINTS],
  "names-swap-sides": ["Left and right are named the wrong way round"],
  "skin-left-behind": ["Part of it will not move", CHECK_JOINTS],
  "skin-without-weights": [
    "Its mesh is not bound to its skeleton",
    "Export the mesh alone, and rig it here.",
  ],
  "t-pose-from-motion": ["Its standing pose was worked out from the clip"],
  "t-pose-frame-dropped": ["The calibration frame is skipped"],
  "rest-pose-replaced": ["It rests in a T-pose"],
  "keys-added": ["Keys were added"],
  "moved-to-floor": ["It was put on the floor"],
  "texture-missing": ["A texture is missing", "Drop the image, or its folder, on this page."],
  "morphs-unmatched": ["Some face animation has no match"],
  "rest-pose-baked": ["It rests in the new skeleton's pose"],
  "joints-added": ["Joints were added"],
  "joints-folded": ["Some joints were merged into others"],
  "influences-dropped": ["The lightest skin weights were dropped"],
  "moved-to-origin": ["It was moved to the origin"],
  "morphs-not-worn": ["Its face shapes are frozen"],
  "looks-not-worn": ["Some material effects are lost"],
  "meshes-split": ["It was split into several meshes"],
  "rigid-meshes-skinned": ["Loose parts were bound to joints"],
  "node-data-dropped": ["Some helper nodes were removed"],
  "vrm-terms": ["Its title, author or licence was filled in", "Set them above."],
  "expressions-bound": ["Expressions were matched by name"],
  "springs-added": ["Hair or a tail now swings"],
  "front-assumed": ["Its front was guessed", "If you see its back, turn it under Rig."],
  "fingers-found": ["Not every finger was found"],
  "turned-upright": ["It was stood upright"],
  "meshes-dropped": ["Some parts are left out"],
};

/** What to do here, for a remedy that speaks of the command line. The first match counts. */
const REMEDIES: [RegExp, string][] = [
  [/--limit (\S+)=N/, "If it is meant to be this large, start the studio again with --limit $1=N."],
  [/--root-motion/, "Under Motion, set Travel to In place, or trim the clip."],
  [/range in seconds/, "Under Motion, trim it to seconds that it has."],
  [/--range/, "Trim the clip under Motion."],
  [/--skeleton/, "Drop the .amc together with its .asf."],
  [/--(split-clips|clip)\b/, "Choose one clip, or another format."],
  [/markers/, "Under Rig, drag each marker to its place on the body."],
  [/rcsf rig/, "Use it as the character, and rig it under Rig."],
  [/joint map|rcsf inspect/, "Correct its joints under Joints."],
  [/--keep-unproven/, "Only the command can write it all the same, with --keep-unproven."],
];

const speaksOfCommand = (text: string) => /(^|\s)--[a-z]|`rcsf|markers file/.test(text);

/** Starts with a capital and ends with a stop. */
export function sentence(text: string): string {
  return text.replace(/^\p{Ll}(?=[\p{Ll}\s])/u, (first) => first.toUpperCase()).replace(/[^.!?]$/, "$&.");
}

/** Three or more quoted names in a row, with the count of those that the library left out. */
const LONG_LIST = /("[^"]*", "[^"]*")((?:(?:,| and) "[^"]*")+)(?: and (\d+) more)?/g;

function withShortLists(text: string): string {
  return text.replace(LONG_LIST, (_, first: string, rest: string, more: string | undefined) => {
    return `${first} and ${(rest.match(/"[^"]*"/g)?.length ?? 0) + Number(more ?? 0)} more`;
  });
}

export function plainFinding({ code, message }: Finding): { headline?: string; text: string } {
  const [headline, advice] = HEADLINES[code] ?? [];
  const [first = "", ...others] = withShortLists(message).split(/(?=[;.] )/);
  const text = sentence([first, ...others.filter((clause) => !speaksOfCommand(clause))].join(""));
  return { headline, text: advice ? `${text} ${advice}` : text };
}

export function plainRemedy({ kind, file, remedy }: Problem): string {
  if (/\.(zip|7z|rar)$/i.test(file ?? "")) return "Unpack it, and drop the folder.";
  if (/\.toml$/i.test(file ?? "")) return "If it is a joint map, use Load under Joints.";
  if (kind === "internal") return "This is a fault in rcsf. Your work so far is kept.";
  for (const [pattern, words] of REMEDIES) {
    const match = remedy?.match(pattern);
    if (match) return words.replace("$1", match[1] ?? "");
  }
  return remedy ? sentence(remedy) : "";
}

export const counted = (count: number, noun: string, plural = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

export function byteSize(bytes: number): string {
  return bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

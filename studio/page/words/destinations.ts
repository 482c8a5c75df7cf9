/** Where a download can go, and the command's options for each. */

import type { Options } from "../server/types";

/** One option that the user may set. `extension` is the file's, and the others are the command's. */
export type Field = { option: string; label: string; help?: string } & (
  | { type: "text" | "switch" }
  | { type: "number"; min: number; max: number; step: number; usual: number }
  | { type: "choice"; choices: Record<string, string> }
  /** A choice of every built-in standard. */
  | { type: "standard" }
);

/** One kind of download. */
export interface Delivery {
  id: string;
  label: string;
  /** Ends the file's name, which would otherwise be the input's. */
  suffix: string;
  /** A character takes clips along. An avatar and a worn mesh do not, and an animation is nothing else. */
  holds: "character" | "avatar" | "worn mesh" | "animation";
  options: Options;
  fields: Field[];
  /** What to do with it. */
  next: string;
}

export interface Destination {
  name: string;
  deliveries: [Delivery, ...Delivery[]];
}

const choice = (option: string, label: string, choices: Record<string, string>): Field => ({
  type: "choice",
  option,
  label,
  choices,
});

const formats = (...extensions: string[]) =>
  choice("extension", "Format", Object.fromEntries(extensions.map((one) => [one, `.${one}`])));

const ease = (option: string, label: string): Field => {
  return { type: "number", option, label, min: 0, max: 10, step: 0.1, usual: 0.3 };
};

const DETAIL = choice("lod", "Joints", { "": "All", console: "Up to 55, with fingers", mobile: "Core only" });
const SKELETON: Field = { type: "standard", option: "to", label: "Skeleton" };

function character(id: string, options: Options, fields: Field[], next: string): Delivery {
  return { id, label: "Character", suffix: id, holds: "character", options, fields, next };
}

const VRM_AVATAR: Delivery = {
  id: "vrm",
  label: "Avatar",
  suffix: "vrm",
  holds: "avatar",
  options: { extension: "vrm", to: "vrm" },
  fields: [
    choice("to", "Version", { vrm: "VRM 1.0", vrm0: "VRM 0.x" }),
    { type: "text", option: "title", label: "Title" },
    { type: "text", option: "author", label: "Author" },
    choice("license", "Licence", {
      "": "As it is, or private",
      cc0: "CC0",
      ...Object.fromEntries(
        ["by", "by-sa", "by-nd", "by-nc", "by-nc-sa", "by-nc-nd"].map((terms) => [
          `cc-${terms}`,
          `CC ${terms.toUpperCase()}`,
        ]),
      ),
    }),
    choice("springs", "Hair and tails", { "": "As they are", auto: "Make them swing", none: "Stiff" }),
  ],
  next: "Load it in any VRM application. Older ones need VRM 0.x.",
};

const VRM_ANIMATION: Delivery = {
  id: "vrma",
  label: "Animation",
  suffix: "vrm",
  holds: "animation",
  options: { extension: "vrma" },
  fields: [],
  next: "A VRM animation plays on any VRM avatar.",
};

const WORN_MESH: Delivery = {
  id: "second-life",
  label: "Mesh to wear",
  suffix: "sl",
  holds: "worn mesh",
  options: { extension: "dae", to: "bento" },
  fields: [choice("extension", "Format", { dae: "COLLADA (safer)", glb: "glTF (newer viewers)" })],
  next: "In the viewer, choose Build › Upload › Mesh Model. Try it first on the beta grid, where uploads are free.",
};

const SECOND_LIFE_ANIMATION: Delivery = {
  id: "anim",
  label: "Animation",
  suffix: "sl",
  holds: "animation",
  options: { extension: "anim" },
  fields: [
    { type: "number", option: "priority", label: "Priority", min: 0, max: 6, step: 1, usual: 3 },
    ease("ease_in", "Ease in (s)"),
    ease("ease_out", "Ease out (s)"),
    { type: "switch", option: "loop", label: "Loop" },
  ],
  next: "In the viewer, choose Build › Upload › Animation.",
};

export const DESTINATIONS: Destination[] = [
  { name: "Second Life", deliveries: [WORN_MESH, SECOND_LIFE_ANIMATION] },
  { name: "VRM", deliveries: [VRM_AVATAR, VRM_ANIMATION] },
  {
    name: "Unity",
    deliveries: [
      character(
        "unity",
        { extension: "fbx", to: "unity" },
        [DETAIL],
        "Copy both files into your project's Assets folder. The .meta file makes Unity import it as a humanoid.",
      ),
    ],
  },
  {
    name: "Unreal",
    deliveries: [
      character(
        "unreal",
        { extension: "fbx", to: "ue5" },
        [choice("to", "Skeleton", { ue5: "UE5 mannequin", ue4: "UE4 mannequin" }), formats("fbx", "glb")],
        "Import it as a skeletal mesh. Its joints have the mannequin's names and axes.",
      ),
    ],
  },
  {
    name: "Godot",
    deliveries: [
      character(
        "godot",
        { extension: "glb", to: "godot" },
        [DETAIL],
        "Copy both files into your project, and choose the .tres as the skeleton's Bone Map when importing.",
      ),
    ],
  },
  {
    name: "The web",
    deliveries: [
      character(
        "web",
        { extension: "glb" },
        [SKELETON, DETAIL],
        "One glTF file with its textures, for three.js, Babylon.js or any model viewer.",
      ),
    ],
  },
  {
    name: "Somewhere else",
    deliveries: [
      character(
        "export",
        { extension: "fbx" },
        [formats("fbx", "glb", "gltf", "usdz", "usda", "dae", "x3d"), SKELETON, DETAIL],
        "Any skeleton that rcsf knows, in any format that holds a character.",
      ),
      {
        id: "motion",
        label: "Animation",
        suffix: "motion",
        holds: "animation",
        options: { extension: "bvh", no_mesh: true },
        fields: [formats("bvh", "fbx", "glb", "amc", "npz"), SKELETON],
        next: "The skeleton and its motion alone, with a file for each clip.",
      },
    ],
  },
];

export function deliveryById(id: string | null): Delivery | undefined {
  return DESTINATIONS.flatMap(({ deliveries }) => deliveries).find((delivery) => delivery.id === id);
}

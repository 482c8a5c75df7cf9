/** What the page and the server say to each other. Lengths are in metres, with +Y up. */

/** A file that the server holds. */
export interface Upload {
  id: number;
  name: string;
  /** False for a file that is only ever a side file, such as a texture. */
  is_model: boolean;
}

export interface Launch {
  version: string;
  samples: Record<"mannequin" | "bare" | "walk", Upload>;
  /** The files that were named on the command line. */
  given: Upload[];
  standards: { name: string; title: string }[];
  most_upload_bytes: number;
}

/** As seen from the front of the standing mesh. */
export type Point = [x: number, y: number];

/** How a bare mesh stands: its axis that points up, and degrees about that and to its right. */
export interface Bearing {
  up: string;
  heading: number;
  lean: number;
}

export interface Rigging {
  /** The meshes to keep. Empty means all. */
  only: string[];
  markers: { bearing: Bearing; points: Record<string, Point> } | null;
}

/** A file, and all that is done to it before it is shown. */
export interface Subject {
  file: number;
  side_files: number[];
  unit?: number;
  up?: string;
  /** Corrections to the joint map: a node's label for a role, or "" if the rig has no such joint. */
  joints: Record<string, string>;
  rigging?: Rigging;
  /** Converts it for Second Life, and shows it as a viewer would. */
  worn?: boolean;
}

/** The command's options, by name. */
export type Options = Record<string, string | number | boolean | undefined>;

export interface Finding {
  code: string;
  kind: "assumed" | "changed" | "lost" | "warning" | "error";
  file: string | null;
  message: string;
}

export interface Problem {
  kind: string;
  file?: string | null;
  place?: string | null;
  cause: string;
  remedy?: string | null;
  faults?: Finding[];
}

export interface JointMatch {
  node: string;
  index: number;
  confidence: number;
  evidence: string[];
}

export interface SceneNode {
  name: string;
  /** What a joint map calls it: its name, or `#INDEX` where names repeat. */
  label: string;
  is_joint: boolean;
  /** The nearest joint above it. */
  parent: number | null;
  /** Whether it is the hips or hangs from them. */
  in_body: boolean;
  has_mesh: boolean;
}

/** Where a figure stands and how large it is. */
export interface Stance {
  /** The quaternion that turns it upright and towards +Z. */
  turn: [number, number, number, number];
  /** The point of the floor under it, after that turn. */
  base: [number, number, number];
  height: number;
}

export interface Description {
  contents: Record<"joints" | "meshes" | "triangles" | "images", number>;
  clips: { name: string; seconds: number; frames: number }[];
  space: { unit: number; up: string };
  humanoid: boolean;
  /** The sides of a rig that is only hands. */
  hands: string[];
  refusal: string | null;
  joints: Record<string, JointMatch>;
  findings: Finding[];
  nodes: SceneNode[];
  /** Whether it has a surface and no skeleton. */
  is_bare: boolean;
  stance: Stance;
}

/** The keys follow as 32-bit floats: for each track its times, and then its values. */
export interface Take {
  seconds: number;
  frames: number;
  tracks: {
    node: number;
    part: "position" | "quaternion" | "scale" | "morphs";
    keys: number;
    width: number;
    steps: boolean;
  }[];
  /** For the left and the right foot, the spans of seconds in which it is planted. */
  contacts: [from: number, to: number][][];
  findings: Finding[];
}

export interface Proposal {
  bearing: Bearing;
  points: Record<string, Point>;
  /** The X about which the body's sides mirror each other. */
  midline: number;
  /** Why the points are only a guess. */
  doubt: string | null;
  stance: Stance;
}

/** The download follows, and then each of `needs`. */
export interface Exported {
  name: string;
  files: string[];
  findings: Finding[];
  /** For Second Life, what to set in the upload dialog. */
  upload: { overrides: string[]; pelvis_offset_m: number } | null;
  commands: string[];
  /** Files that the commands read, and that are not on the user's disk. */
  needs: string[];
}

/** Each job's question and answer. */
export interface Jobs {
  describe: [{ subject: Subject }, Description];
  /** A GLB with the same nodes follows. */
  model: [{ subject: Subject }, null];
  play: [{ subject: Subject; clip: number; onto?: Subject; options: Options }, Take];
  markers: [{ subject: Subject; only: string[]; bearing: Bearing | null }, Proposal];
  /** The map's file follows. */
  "save-map": [{ subject: Subject }, { name: string }];
  "read-map": [{ text: string }, Subject["joints"]];
  export: [
    {
      character: Subject;
      motions: Subject[];
      ranges: (string | null)[];
      name: string;
      options: Options;
      motion_options: Options;
    },
    Exported,
  ];
}

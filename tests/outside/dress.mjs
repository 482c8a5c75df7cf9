// Gives the mannequin, as a .gltf, a ponytail with joints and some morph targets, so that a VRM of it has
// something to swing and expressions to bind. The file is changed in place.

import { Buffer } from "node:buffer";
import { readFile, writeFile } from "node:fs/promises";
import process from "node:process";

import { Matrix4, Quaternion, Vector3 } from "three";

const [FLOAT, UNSIGNED_SHORT] = [5126, 5123];
const JOINTS = [0, 1, 2, 3].map((step) => new Vector3(0, 1.7 - 0.1 * step, -0.14 - 0.03 * step));
const SHAPES = ["Fcl_EYE_Close_L", "eyeBlinkRight", "viseme_aa"];

const file = process.argv[2];
const gltf = JSON.parse(await readFile(file, "utf8"));
const add = (list, item) => (gltf[list] ??= []).push(item) - 1;

function accessor(type, rows, componentType = FLOAT) {
  const bytes = Buffer.from((componentType === FLOAT ? Float32Array : Uint16Array).from(rows.flat()).buffer);
  const byteLength = bytes.length;
  const buffer = add("buffers", {
    byteLength,
    uri: `data:application/octet-stream;base64,${bytes.toString("base64")}`,
  });
  const bound = (pick) => rows[0].map((_, axis) => Math.fround(pick(...rows.map((row) => row[axis]))));
  const bufferView = add("bufferViews", { buffer, byteLength });
  return add("accessors", {
    bufferView,
    type,
    componentType,
    count: rows.length,
    min: bound(Math.min),
    max: bound(Math.max),
  });
}

function worldOf(index) {
  if (index < 0) return new Matrix4();
  const { translation = [0, 0, 0], rotation = [0, 0, 0, 1] } = gltf.nodes[index];
  const local = new Matrix4().compose(
    new Vector3(...translation),
    new Quaternion(...rotation),
    new Vector3(1, 1, 1),
  );
  return worldOf(gltf.nodes.findIndex((node) => node.children?.includes(index))).multiply(local);
}

let parent = gltf.nodes.findIndex((node) => node.name === "Head");
const joints = JOINTS.map((place, step) => {
  const translation = place.clone().applyMatrix4(worldOf(parent).invert()).toArray();
  const joint = add("nodes", { name: `Hair${step + 1}`, translation });
  (gltf.nodes[parent].children ??= []).push(joint);
  return (parent = joint);
});
const inverseBindMatrices = accessor(
  "MAT4",
  joints.map((joint) => worldOf(joint).invert().toArray()),
);

// One triangle hangs from each joint.
const corners = JOINTS.flatMap(({ y, z }) => [
  [-0.03, y, z],
  [0.03, y, z],
  [0, y - 0.1, z - 0.03],
]);
const attributes = {
  POSITION: accessor("VEC3", corners),
  JOINTS_0: accessor(
    "VEC4",
    corners.map((_, corner) => [Math.floor(corner / 3), 0, 0, 0]),
    UNSIGNED_SHORT,
  ),
  WEIGHTS_0: accessor(
    "VEC4",
    corners.map(() => [1, 0, 0, 0]),
  ),
};
const targets = SHAPES.map((_, shape) => ({
  POSITION: accessor(
    "VEC3",
    corners.map(() => [0.01 * (shape + 1), 0, 0]),
  ),
}));
const mesh = add("meshes", { primitives: [{ attributes, targets }], extras: { targetNames: SHAPES } });
gltf.scenes[0].nodes.push(
  add("nodes", { name: "Ponytail", mesh, skin: add("skins", { joints, inverseBindMatrices }) }),
);
await writeFile(file, JSON.stringify(gltf));

// Plays each VRM animation on an avatar with three-vrm, and compares it with the avatar's own last clip, which is
// plain glTF: where each bone is, which way each eye points, and the weight of every morph target.
// With `--lively`, the clip must also move the body and the face.
// `--emote` instead adds expressions and a gaze to each file, in place, so that there is a face to compare.
// Prints a line for each file, and exits with 1 if any fails, or with 2 if the arguments are wrong.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import console from "node:console";
import { readFile, writeFile } from "node:fs/promises";
import process from "node:process";
import { parseArgs } from "node:util";

import {
  createVRMAnimationClip,
  VRMAnimationLoaderPlugin,
  VRMLookAtQuaternionProxy,
} from "@pixiv/three-vrm-animation";
import { AnimationMixer, Euler, LoopOnce, Quaternion } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { Avatar } from "./avatar.mjs";

const [GLB_HEADER, CHUNK_HEADER, FLOAT] = [12, 8, 5126];
const GLB_JSON_START = GLB_HEADER + CHUNK_HEADER;
// Radians down and to the left.
const GAZES = [
  [0, 0],
  [0.3, 0.8],
  [-0.4, -0.6],
];
const MOMENTS = 8;
// For each thing that is compared: how far two of them are apart, the most that is allowed, and its unit.
const MEASURES = {
  bones: [(a, b) => 1000 * a.distanceTo(b), 0.1, "mm"],
  eyes: [(a, b) => (180 / Math.PI) * a.angleTo(b), 0.1, "degrees"],
  morphs: [(a, b) => Math.abs(a - b), 0.001, "of a weight"],
};

function state(avatar) {
  const { humanoid } = avatar.vrm;
  const eyes = ["leftEye", "rightEye"].flatMap((bone) => humanoid.getRawBoneNode(bone) ?? []);
  return {
    bones: Object.keys(humanoid.humanBones).map((bone) => avatar.position(bone)),
    eyes: eyes.map((eye) => eye.getWorldQuaternion(new Quaternion()).normalize()),
    morphs: avatar.meshes.flatMap((mesh) => mesh.morphTargetInfluences ?? []),
  };
}

function play(avatar, clip, times, update) {
  const mixer = new AnimationMixer(avatar.vrm.scene);
  mixer.clipAction(clip).setLoop(LoopOnce).play().clampWhenFinished = true;
  return times.map((time) => {
    mixer.setTime(time);
    update();
    return state(avatar);
  });
}

async function clipOf(file, { vrm }) {
  const loader = new GLTFLoader().register((parser) => new VRMAnimationLoaderPlugin(parser));
  const gltf = await loader.parseAsync(new Uint8Array(await readFile(file)).buffer, "");
  const animation = gltf.userData.vrmAnimations?.at(-1) ?? assert.fail("three-vrm finds no animation in it");
  if (vrm.lookAt) vrm.scene.add(Object.assign(new VRMLookAtQuaternionProxy(vrm.lookAt), { name: "gaze" }));
  return createVRMAnimationClip(animation, vrm);
}

function farthest(states, others, kind) {
  const [distance] = MEASURES[kind];
  const distances = states.flatMap((own, at) =>
    own[kind].map((item, i) => distance(item, others[at][kind][i])),
  );
  return Math.max(0, ...distances);
}

async function check(file, { like, lively }) {
  const [original, avatar] = [await Avatar.load(like), await Avatar.load(like)];
  const own = original.clips.at(-1) ?? assert.fail(`${like} has no clip`);
  // At keys, because between them a range that clamps the gaze is not a straight line.
  const keys = own.tracks.reduce((most, { times }) => (times.length > most.length ? times : most), []);
  const times = Array.from(
    { length: MOMENTS },
    (_, i) => keys[Math.round((i * (keys.length - 1)) / (MOMENTS - 1))],
  );
  const expected = play(original, own, times, () => original.vrm.scene.updateMatrixWorld(true));
  const actual = play(avatar, await clipOf(file, avatar), times, () => avatar.settle());

  const moves = (kind) => farthest(expected, Array(MOMENTS).fill(expected[0]), kind) > MEASURES[kind][1];
  assert(!lively || (moves("bones") && moves("morphs")), "the clip does not move both the body and the face");
  const errors = Object.entries(MEASURES).map(([kind, [, allowed, unit]]) => {
    const error = farthest(actual, expected, kind);
    return {
      holds: error <= allowed,
      text: `${expected[0][kind].length} ${kind} within ${error.toFixed(4)} ${unit}`,
    };
  });
  const figures = errors.map(({ text }) => text).join("; ");
  assert(
    errors.every(({ holds }) => holds),
    figures,
  );
  return figures;
}

function glb(json, binary) {
  const word = (number) => Buffer.from(Uint32Array.of(number).buffer);
  const chunk = (type, data) => [word(data.length), Buffer.from(type), data];
  const text = Buffer.from(JSON.stringify(json));
  const padded = Buffer.concat([text, Buffer.alloc(-text.length & 3, " ")]);
  const body = Buffer.concat([...chunk("JSON", padded), ...chunk("BIN\0", binary)]);
  return Buffer.concat([Buffer.from("glTF"), word(2), word(GLB_HEADER + body.length), body]);
}

async function emote(file) {
  const bytes = await readFile(file);
  const jsonEnd = GLB_JSON_START + bytes.readUInt32LE(GLB_HEADER);
  const gltf = JSON.parse(bytes.subarray(GLB_JSON_START, jsonEnd));
  let binary = bytes.subarray(jsonEnd + CHUNK_HEADER);
  const add = (list, item) => list.push(item) - 1;
  const accessor = (type, rows, bounds) => {
    const data = Buffer.from(Float32Array.from(rows.flat()).buffer);
    const bufferView = add(gltf.bufferViews, {
      buffer: 0,
      byteOffset: binary.length,
      byteLength: data.length,
    });
    binary = Buffer.concat([binary, data]);
    return add(gltf.accessors, { bufferView, type, componentType: FLOAT, count: rows.length, ...bounds });
  };
  const [{ channels, samplers }] = gltf.animations;
  const input = accessor("SCALAR", [0, 0.5, 1], { min: [0], max: [1] });
  const carrier = (path, type, rows) => {
    const node = add(gltf.nodes, {});
    gltf.scenes[0].nodes.push(node);
    channels.push({
      sampler: add(samplers, { input, output: accessor(type, rows) }),
      target: { node, path },
    });
    return { node };
  };
  const weights = (...keys) =>
    carrier(
      "translation",
      "VEC3",
      keys.map((weight) => [weight, 0, 0]),
    );
  const turn = ([pitch, yaw]) => new Quaternion().setFromEuler(new Euler(pitch, yaw, 0, "YXZ")).toArray();
  Object.assign(gltf.extensions.VRMC_vrm_animation, {
    expressions: { preset: { aa: weights(0, 0.8, 0.2), blinkLeft: weights(1, 0, 0.5) } },
    lookAt: carrier("rotation", "VEC4", GAZES.map(turn)),
  });
  gltf.buffers[0].byteLength = binary.length;
  await writeFile(file, glb(gltf, binary));
}

const { values, positionals } = parseArgs({
  options: { like: { type: "string" }, lively: { type: "boolean" }, emote: { type: "boolean" } },
  allowPositionals: true,
});
if (positionals.length === 0 || !(values.like || values.emote)) {
  process.stderr.write("usage: node vrma.mjs (--like AVATAR [--lively] | --emote) FILE...\n");
  process.exit(2);
}
if (values.emote) {
  await Promise.all(positionals.map(emote));
  process.exit(0);
}
let failed = 0;
for (const name of positionals) {
  try {
    console.log(`${name}: ${await check(name, values)}`);
  } catch (error) {
    console.log(`${name}: FAILED: ${error.message}`);
    failed += 1;
  }
}
console.log(`${positionals.length - failed} of ${positionals.length} animations play in three-vrm`);
process.exitCode = failed > 0 ? 1 : 0;

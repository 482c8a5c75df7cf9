// Loads each VRM with three-vrm, finds every bone, plays a pose, steps the springs and sets each expression.
// With `--like ORIGINAL`, each must also swing and pull faces as the original does.
// With `--lively`, each must have springs that move its surface, and expressions that do something.
// Prints a line for each file, and exits with 1 if any fails, or with 2 if no file is named.

import assert from "node:assert/strict";
import console from "node:console";
import process from "node:process";
import { parseArgs } from "node:util";

import { Avatar } from "./avatar.mjs";

// The least cosine between a limb and the way that it should point. An author's own T-pose may be 25 degrees off.
const ALONG = 0.9;
// Metres by which a vertex may stray from the original's while the springs swing.
const SAME_PLACE = 0.001;
const SAME_WEIGHT = 1e-5;
const OLD_THUMB = { ThumbProximal: "ThumbMetacarpal", ThumbIntermediate: "ThumbProximal" };

const farthest = (a, b) => a.reduce((most, point, index) => Math.max(most, point.distanceTo(b[index])), 0);
const millimetres = (metres) => `${(1000 * metres).toFixed(3)} mm`;

function checkBones(avatar) {
  const { VRM, VRMC_vrm } = avatar.json.extensions;
  const renamed = ({ bone }) => bone.replace(/Thumb.*/, (joint) => OLD_THUMB[joint] ?? joint);
  const bones = VRMC_vrm ? Object.keys(VRMC_vrm.humanoid.humanBones) : VRM.humanoid.humanBones.map(renamed);
  const nodes = bones.map((bone) => avatar.vrm.humanoid.getRawBoneNode(bone) ?? assert.fail(`no ${bone}`));
  assert.equal(new Set(nodes).size, bones.length, "two bones are one node");
  return `${bones.length} bones`;
}

function checkPose(avatar) {
  const points = (from, to, axis, sign) => {
    const along = avatar.position(to).sub(avatar.position(from)).normalize();
    assert(along[axis] * sign > ALONG, `${from} points along ${along.toArray()}`);
  };
  avatar.reset();
  const rest = avatar.surface();
  points("leftUpperArm", "leftHand", "x", 1);
  points("rightUpperArm", "rightHand", "x", -1);
  points("leftUpperLeg", "leftFoot", "y", -1);

  avatar.turn("leftUpperArm", [0, 0, 1], Math.PI / 2);
  avatar.turn("rightUpperLeg", [1, 0, 0], -Math.PI / 2);
  avatar.settle();
  points("leftUpperArm", "leftHand", "y", 1);
  points("rightUpperLeg", "rightFoot", "z", 1);
  const leg = avatar.position("rightFoot").distanceTo(avatar.position("rightUpperLeg"));
  assert(rest.length === 0 || farthest(rest, avatar.surface()) > leg, "the skin does not follow the pose");
  return "posed";
}

function checkSprings(avatar, { original, lively }) {
  const count = avatar.springJoints.length;
  assert.equal(count > 0, (original ?? avatar).springJoints.length > 0, "only one of the two has springs");
  if (count === 0 && !lively) return "no springs";
  const swung = avatar.shake({ springs: true });
  const swing = farthest(swung, avatar.shake({ springs: false }));
  assert(Number.isFinite(swing), "the springs blow up");
  assert(!lively || swing > SAME_PLACE, "nothing swings");
  const text = `${count} spring joints swing ${millimetres(swing)}`;
  if (!original) return text;
  const expected = original.shake({ springs: true });
  assert.equal(swung.length, expected.length, "it has other vertices than the original");
  const error = farthest(swung, expected);
  assert(error < SAME_PLACE, `it swings ${millimetres(error)} away from the original`);
  return `${text}, within ${millimetres(error)} of the original`;
}

function checkExpressions(avatar, { original, lively }) {
  const own = avatar.expressions();
  for (const [name, expected] of original?.expressions() ?? []) {
    const weights = own.get(name) ?? assert.fail(`no expression ${name}`);
    const isSame = expected.every((weight, index) => Math.abs(weight - weights[index]) < SAME_WEIGHT);
    assert(isSame, `${name} sets ${weights} and not ${expected}`);
  }
  const working = [...own.values()].filter((weights) => weights.some((weight) => weight > 0)).length;
  assert(!lively || working > 0, "no expression moves a morph target");
  return `${working} expressions move morph targets${original ? " as in the original" : ""}`;
}

const { values, positionals } = parseArgs({
  options: { like: { type: "string" }, lively: { type: "boolean" } },
  allowPositionals: true,
});
if (positionals.length === 0) {
  process.stderr.write("usage: node vrm.mjs [--like ORIGINAL] [--lively] FILE...\n");
  process.exit(2);
}
const original = values.like && (await Avatar.load(values.like));
let failed = 0;
for (const name of positionals) {
  try {
    const avatar = await Avatar.load(name);
    const checks = [checkBones, checkPose, checkSprings, checkExpressions];
    console.log(
      `${name}: ${checks.map((check) => check(avatar, { original, lively: values.lively })).join("; ")}`,
    );
  } catch (error) {
    console.log(`${name}: FAILED: ${error.message}`);
    failed += 1;
  }
}
console.log(`${positionals.length - failed} of ${positionals.length} files work in three-vrm`);
process.exitCode = failed > 0 ? 1 : 0;

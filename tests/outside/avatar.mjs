// Loads a VRM with three-vrm, with no display, and moves it. Whatever the version, it faces +Z.

import { readFile } from "node:fs/promises";

import { VRMLoaderPlugin, VRMUtils } from "@pixiv/three-vrm";
import { Quaternion, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const FRAME = 1 / 60;
const FRAMES = 120;
const FRAMES_PER_SAMPLE = 10;

export class Avatar {
  static async load(file) {
    const loader = new GLTFLoader()
      .register((parser) => new VRMLoaderPlugin(parser))
      // Node.js cannot decode images.
      .register(() => ({ name: "blank textures", loadTexture: async () => new Texture() }));
    loader.pluginCallbacks.unshift(loader.pluginCallbacks.pop());
    const gltf = await loader.parseAsync(new Uint8Array(await readFile(file)).buffer, "");
    if (!gltf.userData.vrm) throw new Error("three-vrm does not take it for a VRM");
    return new Avatar(gltf);
  }

  constructor(gltf) {
    this.vrm = gltf.userData.vrm;
    this.json = gltf.parser.json;
    this.clips = gltf.animations;
    this.isOld = this.vrm.meta.metaVersion === "0";
    // In the file's order, which a conversion keeps. An outline is a second copy of its mesh.
    const place = (mesh) => gltf.parser.associations.get(mesh);
    this.meshes = this.vrm.scene
      .getObjectsByProperty("isMesh", true)
      .filter((mesh) => place(mesh)?.meshes !== undefined)
      .sort((a, b) => place(a).meshes - place(b).meshes || place(a).primitives - place(b).primitives);
    VRMUtils.rotateVRM0(this.vrm);
    this.reset();
  }

  get springJoints() {
    return [...(this.vrm.springBoneManager?.joints ?? [])];
  }

  reset() {
    this.vrm.humanoid.resetNormalizedPose();
    this.vrm.expressionManager?.resetValues();
    this.settle();
    this.vrm.springBoneManager?.reset();
    this.vrm.scene.updateMatrixWorld(true);
  }

  // Applies the pose, the constraints and the expressions, with no time for springs to move in.
  settle(seconds = 0) {
    this.vrm.update(seconds);
    this.vrm.scene.updateMatrixWorld(true);
  }

  position(bone) {
    return this.vrm.humanoid.getRawBoneNode(bone).getWorldPosition(new Vector3());
  }

  turn(bone, [x, y, z], radians) {
    const axis = this.isOld ? new Vector3(-x, y, -z) : new Vector3(x, y, z);
    const rotation = new Quaternion().setFromAxisAngle(axis, radians);
    this.vrm.humanoid.getNormalizedBoneNode(bone).quaternion.copy(rotation);
  }

  // Every vertex in the world, morphed and skinned.
  surface() {
    return this.meshes.flatMap((mesh) =>
      Array.from({ length: mesh.geometry.attributes.position.count }, (_, vertex) =>
        mesh.localToWorld(mesh.getVertexPosition(vertex, new Vector3())),
      ),
    );
  }

  // Bows, twists and shakes its head for two seconds, and returns the surface at moments along the way.
  shake({ springs }) {
    this.reset();
    const samples = [];
    for (let frame = 1; frame <= FRAMES; frame++) {
      const time = frame * FRAME;
      this.turn("hips", [0, 1, 0], 0.8 * Math.sin(7 * time));
      this.turn("spine", [1, 0, 0], 0.5 * Math.sin(5 * time));
      this.turn("head", [0, 0, 1], 0.6 * Math.sin(9 * time));
      this.settle(springs ? FRAME : 0);
      if (frame % FRAMES_PER_SAMPLE === 0) samples.push(this.surface());
    }
    return samples.flat();
  }

  // For each expression at its full, the weight of every morph target.
  expressions() {
    const manager = this.vrm.expressionManager;
    const weights = ({ expressionName }) => {
      this.reset();
      manager.setValue(expressionName, 1);
      manager.update();
      return [expressionName.toLowerCase(), this.meshes.flatMap((mesh) => mesh.morphTargetInfluences ?? [])];
    };
    return new Map((manager?.expressions ?? []).map(weights));
  }
}

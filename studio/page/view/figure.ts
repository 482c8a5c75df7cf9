/** One model in three.js, addressed by the server's node numbers. */

import { Group, Mesh, Texture, Vector3, type Material, type Object3D } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import type { Stance } from "../server/types";
import { GHOST, tame, WeightPaint } from "./materials";
import type { Motion } from "./motion";

/** Its own materials, a see-through one, or the weights of the node with this number. */
export type Finish = "own" | "ghost" | number;

interface Surface {
  mesh: Mesh;
  node: number;
  own: Material;
  paint: WeightPaint;
}

export class Figure {
  readonly root = new Group();
  private readonly rest;
  private readonly surfaces: Surface[] = [];

  private constructor(
    scene: Object3D,
    private readonly nodes: Object3D[],
  ) {
    this.root.add(scene);
    this.rest = nodes.map(({ position, quaternion, scale }) => ({
      position: position.clone(),
      quaternion: quaternion.clone(),
      scale: scale.clone(),
    }));
    const numbers = new Map(nodes.map((node, number) => [node, number]));
    const gather = (object: Object3D, above: number) => {
      const node = numbers.get(object) ?? above;
      if (object instanceof Mesh) this.addSurface(object as Mesh, node);
      for (const child of object.children) gather(child, node);
    };
    gather(scene, -1);
  }

  static async load(glb: ArrayBuffer | undefined): Promise<Figure> {
    if (!glb) throw new Error("the model came without its bytes");
    const { scene, parser } = await new GLTFLoader().parseAsync(glb, "");
    return new Figure(scene, (await parser.getDependencies("node")) as Object3D[]);
  }

  private addSurface(mesh: Mesh, node: number): void {
    // A skinned mesh goes wherever its joints do, far from the bounds that three.js knows.
    Object.assign(mesh, { frustumCulled: false, castShadow: true });
    mesh.userData.restingMorphs = mesh.morphTargetInfluences?.slice();
    this.surfaces.push({ mesh, node, own: tame(mesh.material as Material), paint: new WeightPaint(mesh) });
  }

  get hasSurface(): boolean {
    return this.surfaces.length > 0;
  }

  /** Stands it at the origin, in a moment of a motion or else at rest. */
  pose(stance: Stance, motion: Motion | undefined, time: number): void {
    this.root.quaternion.fromArray(stance.turn);
    // A clip has its own floor, at height 0.
    this.root.position.fromArray(motion ? [0, 0, 0] : stance.base).negate();
    this.rest.forEach(({ position, quaternion, scale }, number) => {
      const node = this.nodes[number];
      node?.position.copy(position);
      node?.quaternion.copy(quaternion);
      node?.scale.copy(scale);
    });
    for (const { mesh } of this.surfaces) {
      mesh.morphTargetInfluences &&= [...(mesh.userData.restingMorphs as number[])];
    }
    for (const { node, part, curve } of motion?.channels ?? []) {
      const value = curve.evaluate(time);
      if (part !== "morphs") this.nodes[node]?.[part].fromArray(value);
      else for (const { mesh } of this.surfacesOf(node)) mesh.morphTargetInfluences &&= [...value];
    }
    this.root.updateMatrixWorld(true);
  }

  private surfacesOf(node: number): Surface[] {
    return this.surfaces.filter((surface) => surface.node === node);
  }

  dress(finish: Finish, isShown: (node: number) => boolean): void {
    for (const { mesh, node, own, paint } of this.surfaces) {
      // Layers, unlike `visible`, do not hide the children too.
      mesh.layers.set(isShown(node) ? 0 : 1);
      if (typeof finish === "number") mesh.material = paint.showing(this.nodes[finish]);
      else mesh.material = finish === "own" ? own : GHOST;
    }
  }

  /** A node's place in the world, as it was last posed. */
  place(node: number): Vector3 {
    const matrix = this.nodes[node]?.matrixWorld;
    return matrix ? new Vector3().setFromMatrixPosition(matrix) : new Vector3();
  }

  /** Frees the graphics memory. It can still be drawn, which takes that again. */
  dispose(): void {
    for (const { mesh, own, paint } of this.surfaces) {
      const textures = Object.values(own).filter((value) => value instanceof Texture);
      for (const held of [mesh.geometry, own, paint.material, ...textures]) held.dispose();
    }
  }
}

/** A solid stick figure, for a file that has no mesh. */

import {
  Color,
  CylinderGeometry,
  Group,
  InstancedMesh,
  Matrix4,
  MeshLambertMaterial,
  Quaternion,
  SphereGeometry,
  Vector3,
  type BufferGeometry,
} from "three";

import type { Description } from "../server/types";
import { rolesByNode } from "../words/roles";
import type { Figure } from "./figure";
import { sideColour } from "./palette";

const MOST_BONES = 1024;
/** A bone's radius is this share of its length, within these shares of the body's height. */
const GIRTH = 0.13;
const [THINNEST, THICKEST] = [0.003, 0.016];
/** The head's radius, as a share of the body's height. */
const HEAD = 0.055;
const UP = new Vector3(0, 1, 0);

function instances(geometry: BufferGeometry): InstancedMesh {
  const mesh = new InstancedMesh(geometry, new MeshLambertMaterial({ color: 0xcccccc }), MOST_BONES);
  mesh.setColorAt(0, new Color());
  return Object.assign(mesh, { frustumCulled: false, castShadow: true });
}

function add(mesh: InstancedMesh, place: Vector3, turn: Quaternion, size: Vector3, role: string): void {
  if (mesh.count === MOST_BONES) return;
  mesh.setMatrixAt(mesh.count, new Matrix4().compose(place, turn, size));
  mesh.setColorAt(mesh.count++, new Color(sideColour(role)));
}

export class StickFigure extends Group {
  private readonly shafts = instances(new CylinderGeometry(0.55, 1, 1, 10).translate(0, 0.5, 0));
  private readonly balls = instances(new SphereGeometry(1, 14, 10));

  constructor() {
    super();
    this.add(this.shafts, this.balls);
  }

  follow(figure: Figure, description: Description): void {
    const { nodes, joints, stance, humanoid } = description;
    const [roles, { shafts, balls }] = [rolesByNode(description), this];
    const ball = (place: Vector3, radius: number, role: string) =>
      add(balls, place, new Quaternion(), new Vector3().setScalar(radius), role);
    shafts.count = balls.count = 0;
    nodes.forEach(({ is_joint, parent }, node) => {
      if (!is_joint || parent === null || (humanoid && !nodes[parent]?.in_body)) return;
      const [start, end, role] = [figure.place(parent), figure.place(node), roles.get(parent) ?? ""];
      const length = start.distanceTo(end);
      if (length === 0 || role === "Head") return;
      const radius = Math.min(Math.max(GIRTH * length, THINNEST * stance.height), THICKEST * stance.height);
      const turn = new Quaternion().setFromUnitVectors(UP, end.clone().sub(start).normalize());
      add(shafts, start, turn, new Vector3(radius, length, radius), role);
      ball(start, 1.15 * radius, role);
      ball(end, 0.55 * radius, role);
    });
    const below = joints.Head && nodes[joints.Head.index]?.parent;
    if (joints.Head && typeof below === "number") {
      const [head, radius] = [figure.place(joints.Head.index), HEAD * stance.height];
      ball(
        head
          .clone()
          .sub(figure.place(below))
          .setLength(0.7 * radius)
          .add(head),
        radius,
        "Head",
      );
    }
    for (const mesh of [shafts, balls]) {
      mesh.instanceMatrix.needsUpdate = true;
      if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
    }
  }
}

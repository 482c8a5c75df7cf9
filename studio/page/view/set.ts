/** The floor and the lights, which go wherever the figure does. */

import {
  DirectionalLight,
  Group,
  HemisphereLight,
  Mesh,
  MeshBasicMaterial,
  PlaneGeometry,
  RingGeometry,
  ShaderMaterial,
  ShadowMaterial,
  Vector3,
} from "three";

import { colour } from "./palette";

/** Lengths here are in heights of the figure. */
const FLOOR_WIDTH = 3.6;
const SUN = new Vector3(1.1, 3, 1.9);
const SHADOW_REACH = 1.1;
const RING_RADIUS = 0.085;
/** A grid cell is the power of two, in metres, that is nearest to this. */
const CELL = 1 / 7;

const GRID = {
  vertexShader: `
    uniform float cell;
    varying vec2 cells, outwards;
    void main() {
      vec4 world = modelMatrix * vec4(position, 1.0);
      cells = world.xz / cell;
      outwards = 2.0 * uv - 1.0;
      gl_Position = projectionMatrix * viewMatrix * world;
    }`,
  fragmentShader: `
    varying vec2 cells, outwards;
    void main() {
      vec2 pixels = abs(fract(cells - 0.5) - 0.5) / fwidth(cells);
      float line = 1.0 - min(min(pixels.x, pixels.y), 1.0);
      float fade = 1.0 - smoothstep(0.1, 1.0, length(outwards));
      gl_FragColor = vec4(0.62, 0.68, 0.8, fade * (0.13 + 0.17 * line));
    }`,
};

const SEE_THROUGH = { transparent: true, depthWrite: false };

export class Setting extends Group {
  private readonly cell = { value: 1 };
  private readonly sun = new DirectionalLight(0xfff4e8, 2.1);
  private readonly floor = new Group();
  private readonly rings;

  constructor() {
    super();
    const plane = new PlaneGeometry(FLOOR_WIDTH, FLOOR_WIDTH).rotateX(-Math.PI / 2);
    const grid = new Mesh(
      plane,
      new ShaderMaterial({ ...GRID, ...SEE_THROUGH, uniforms: { cell: this.cell } }),
    );
    const shade = new Mesh(plane, new ShadowMaterial({ ...SEE_THROUGH, opacity: 0.32 }));
    Object.assign(grid, { renderOrder: -3 });
    Object.assign(shade, { renderOrder: -2, receiveShadow: true });
    this.floor.add(grid, shade);

    const ring = new RingGeometry(0.8 * RING_RADIUS, RING_RADIUS, 48).rotateX(-Math.PI / 2);
    this.rings = (["left", "right"] as const).map((side) => {
      const material = new MeshBasicMaterial({ ...SEE_THROUGH, color: colour(side) });
      return Object.assign(new Mesh(ring, material), { renderOrder: -1 });
    });

    const rim = new DirectionalLight(0xbfd4ff, 1.1);
    rim.position.set(-2, 1.2, -1.5);
    this.sun.castShadow = true;
    this.sun.shadow.radius = 3;
    this.sun.shadow.mapSize.setScalar(1024);
    this.add(this.floor, ...this.rings, this.sun, this.sun.target, rim);
    this.add(new HemisphereLight(0xffffff, 0x6a6f7c, 1.5));
  }

  /** `feet` holds the place of each foot that is planted. */
  arrange(centre: Vector3, height: number, feet: (Vector3 | null)[]): void {
    this.floor.position.copy(centre).setY(0);
    this.floor.scale.setScalar(height);
    this.cell.value = 2 ** Math.round(Math.log2(CELL * height));

    const [{ target, position, shadow }, reach] = [this.sun, SHADOW_REACH * height];
    target.position.copy(centre).y += height / 2;
    position.copy(target.position).addScaledVector(SUN, height);
    const [near, far] = [height, 2 * SUN.length() * height];
    Object.assign(shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach, near, far });
    shadow.camera.updateProjectionMatrix();

    this.rings.forEach((ring, side) => {
      const foot = feet[side];
      ring.visible = !!foot;
      if (foot) ring.position.copy(foot);
      ring.scale.setScalar(height);
    });
  }
}

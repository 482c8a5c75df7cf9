/** The ways in which a surface is drawn. */

import {
  Bone,
  DoubleSide,
  MeshLambertMaterial,
  MeshStandardMaterial,
  SkinnedMesh,
  Vector2,
  type Material,
  type Mesh,
  type Object3D,
} from "three";

/** With no surroundings to mirror, a true metal would be black. */
const MOST_METAL = 0.25;
/** Pure white shows no shape under the stage's lights. */
const BRIGHTEST_PLAIN = 0.62;

/** Makes a file's material readable under the stage's lights. */
export function tame(material: Material): Material {
  if (material instanceof MeshStandardMaterial) {
    material.metalness = Math.min(material.metalness, MOST_METAL);
    const { r, g, b } = material.color;
    const isWhite = !material.map && !material.vertexColors && Math.min(r, g, b) > BRIGHTEST_PLAIN;
    if (isWhite) material.color.multiplyScalar(BRIGHTEST_PLAIN / Math.min(r, g, b));
  }
  return material;
}

/** Dim, so that the joints that are drawn over it stand out. */
export const GHOST = new MeshLambertMaterial({ color: 0x6d7890, side: DoubleSide });

/** From no weight to all of it, in linear colour. The legend in the style sheet has the same stops. */
const RAMP = `
  vec3 ramp(float weight) {
    vec3 colour = mix(vec3(0.2, 0.22, 0.27), vec3(0.02, 0.12, 0.75), smoothstep(0.0, 0.06, weight));
    colour = mix(colour, vec3(0.02, 0.62, 0.45), smoothstep(0.06, 0.4, weight));
    colour = mix(colour, vec3(0.85, 0.70, 0.02), smoothstep(0.4, 0.7, weight));
    return mix(colour, vec3(0.85, 0.05, 0.03), smoothstep(0.7, 1.0, weight));
  }`;

/** `joint` is the slot in the skin, and the weight of a mesh that has no skin. */
const WEIGHT = `
  #ifdef USE_SKINNING
    weight = dot(vec4(equal(skinIndex, vec4(joint.x))), skinWeight);
  #else
    weight = joint.y;
  #endif`;

/** Colours one mesh by how much a joint moves it. */
export class WeightPaint {
  readonly material = new MeshLambertMaterial({ side: DoubleSide });
  private readonly joint = { value: new Vector2() };

  constructor(private readonly mesh: Mesh) {
    this.material.onBeforeCompile = (shader) => {
      const vertex = shader.vertexShader.replace("#include <begin_vertex>", `$&${WEIGHT}`);
      const paint = "diffuseColor.rgb = ramp(weight);";
      const fragment = shader.fragmentShader.replace("#include <color_fragment>", paint);
      shader.uniforms.joint = this.joint;
      shader.vertexShader = `uniform vec2 joint; varying float weight;\n${vertex}`;
      shader.fragmentShader = `varying float weight;${RAMP}\n${fragment}`;
    };
  }

  showing(node: Object3D | undefined): Material {
    const bones: Object3D[] = this.mesh instanceof SkinnedMesh ? this.mesh.skeleton.bones : [];
    let carrier: Object3D | null = this.mesh;
    while (carrier && carrier !== node && !(carrier instanceof Bone)) carrier = carrier.parent;
    this.joint.value.set(node ? bones.indexOf(node) : -1, Number(carrier === node));
    return this.material;
  }
}

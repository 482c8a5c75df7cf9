/** Where the user looks from, in heights of the figure, so that one orbit serves figures of any size. */

import { MathUtils, OrthographicCamera, PerspectiveCamera, Vector3, type Camera, MOUSE, TOUCH } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

const FIELD_DEGREES = 28;
const MIDDLE = new Vector3(0, 0.5, 0);
/** What one key press does: radians, pixels and a factor. */
const [KEY_TURN, KEY_PAN, KEY_ZOOM] = [Math.PI / 18, 24, 0.85];

const ARROWS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** The step across and up that an arrow key means. */
export const arrowOf = (event: KeyboardEvent) => ARROWS[event.key];

export class Viewpoint {
  private readonly eye = new PerspectiveCamera(FIELD_DEGREES);
  private readonly target = new Vector3();
  private readonly camera;

  /** A flat one looks from the front, with no perspective. */
  constructor(
    private readonly home: Vector3,
    private readonly isFlat: boolean,
  ) {
    this.camera = isFlat ? new OrthographicCamera() : new PerspectiveCamera(FIELD_DEGREES);
    this.reset();
  }

  reset(): void {
    this.eye.position.copy(this.home);
    this.eye.lookAt(this.target.copy(MIDDLE));
  }

  /** Lets the pointer and the keys move it within an element. Returns the means to stop that. */
  attach(element: HTMLElement, moved: () => void): () => void {
    const controls = new OrbitControls(this.eye, element);
    Object.assign(controls, { target: this.target, minDistance: 0.2, maxDistance: 12 });
    if (this.isFlat) [controls.mouseButtons.LEFT, controls.touches.ONE] = [MOUSE.PAN, TOUCH.PAN];
    controls.enableRotate = !this.isFlat;
    controls.update();
    controls.addEventListener("change", moved);
    const press = (event: KeyboardEvent) => {
      const arrow = arrowOf(event);
      if (event.target !== element || event.ctrlKey || event.metaKey) return;
      if (arrow && (event.shiftKey || this.isFlat)) {
        controls.pan(KEY_PAN * arrow[0], -KEY_PAN * arrow[1]);
      } else if (arrow) {
        controls.rotateLeft(KEY_TURN * arrow[0]);
        controls.rotateUp(KEY_TURN * arrow[1]);
      } else if (["+", "=", "-"].includes(event.key)) {
        controls.dollyIn(event.key === "-" ? 1 / KEY_ZOOM : KEY_ZOOM);
      } else return;
      event.preventDefault();
    };
    element.addEventListener("keydown", press);
    return () => {
      element.removeEventListener("keydown", press);
      controls.dispose();
    };
  }

  /** The camera for a figure that stands on `centre`. In a pane of less than the `narrowest` aspect it backs off. */
  cameraFor(centre: Vector3, height: number, aspect: number, narrowest: number): Camera {
    const offset = this.eye.position.clone().sub(this.target);
    const distance = offset.length() * height * Math.max(1, narrowest / aspect);
    const [camera, target] = [this.camera, centre.clone().addScaledVector(this.target, height)];
    // With no perspective, it can stand back far enough never to be inside the mesh.
    camera.position
      .copy(offset)
      .setLength(this.isFlat ? 4 * height : distance)
      .add(target);
    camera.lookAt(target);
    const top = distance * Math.tan(MathUtils.degToRad(FIELD_DEGREES / 2));
    const sides = this.isFlat ? { top, bottom: -top, left: -top * aspect, right: top * aspect } : { aspect };
    Object.assign(camera, sides, { near: distance / 50, far: distance + 10 * height });
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
    return camera;
  }
}

export const ORBIT = new Viewpoint(new Vector3(1.05, 0.95, 2.5), false);
export const FRONT = new Viewpoint(new Vector3(0, MIDDLE.y, 2.45), true);

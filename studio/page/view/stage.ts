/** One canvas that lies behind all panes, and is drawn only when something has changed. */

import { NeutralToneMapping, Scene, Vector2, Vector3, WebGLRenderer } from "three";

import type { Description, Stance } from "../server/types";
import { StickFigure } from "./bones";
import type { Viewpoint } from "./camera";
import type { Figure, Finish } from "./figure";
import { followed } from "./following";
import type { Motion } from "./motion";
import { Setting } from "./set";

/** What one pane shows at one moment. */
export interface Shot {
  figure: Figure;
  description: Description;
  stance: Stance;
  motion: Motion | undefined;
  time: number;
  viewpoint: Viewpoint;
  finish: Finish;
  isShown: (node: number) => boolean;
  showsContacts: boolean;
  /** Called while the figure is still in this pose. `project` gives a point's pixels within the pane. */
  drawn: (project: (point: Vector3) => Vector2) => void;
}

/** More pixels than this to one of the page's cost much and show little. */
const MOST_PIXEL_RATIO = 2;
/** The least aspect at which a pane holds a figure. At rest its arms are often stretched out. */
const NARROWEST = { moving: 0.66, resting: 0.82 };
/** A planted foot whose joints are all above this share of the height stands on a step. */
const STEP_HEIGHT = 0.07;

function plantedFeet({ figure, description, stance, motion, time, showsContacts }: Shot): (Vector3 | null)[] {
  return ["Left", "Right"].map((name, side) => {
    const [ankle, toes] = ["Foot", "Toes"].map((part) => description.joints[name + part]);
    if (!ankle || !showsContacts || !motion?.isPlanted(side, time)) return null;
    const [heel, ball] = [figure.place(ankle.index), figure.place((toes ?? ankle).index)];
    const height = Math.max(0, Math.min(heel.y, ball.y) - STEP_HEIGHT * stance.height);
    return heel.lerp(ball, 0.5).setY(height);
  });
}

export class Stage {
  private readonly renderer;
  private readonly scene = new Scene();
  private readonly setting = new Setting();
  private readonly sticks = new StickFigure();
  private readonly shots = new Map<HTMLElement, Shot>();
  private readonly sizes = new ResizeObserver(() => this.invalidate());
  private request: number | undefined;

  /** Throws in a browser that has no WebGL 2. */
  constructor(private readonly canvas: HTMLCanvasElement) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.renderer.toneMapping = NeutralToneMapping;
    this.renderer.shadowMap.enabled = true;
    this.scene.add(this.setting, this.sticks);
    canvas.addEventListener("webglcontextrestored", () => this.invalidate());
  }

  show(pane: HTMLElement, shot: Shot | null): void {
    if (shot && !this.shots.has(pane)) this.sizes.observe(pane);
    if (shot) this.shots.set(pane, shot);
    else if (this.shots.delete(pane)) this.sizes.unobserve(pane);
    this.invalidate();
  }

  invalidate(): void {
    this.request ??= requestAnimationFrame(() => this.draw());
  }

  dispose(): void {
    cancelAnimationFrame(this.request ?? 0);
    // With a request that seems to be pending, no other is made.
    this.request = 0;
    this.sizes.disconnect();
    this.renderer.dispose();
  }

  private draw(): void {
    this.request = undefined;
    const [renderer, whole] = [this.renderer, this.canvas.getBoundingClientRect()];
    const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    const size = new Vector2(whole.width, whole.height);
    if (!renderer.getSize(new Vector2()).equals(size) || renderer.getPixelRatio() !== ratio) {
      renderer.setDrawingBufferSize(size.x, size.y, ratio);
    }
    renderer.setScissorTest(false);
    renderer.clear();
    renderer.setScissorTest(true);
    for (const [pane, shot] of this.shots) {
      const { left, bottom, width, height } = pane.getBoundingClientRect();
      if (width === 0 || height === 0) continue;
      renderer.setViewport(left - whole.left, whole.bottom - bottom, width, height);
      renderer.setScissor(left - whole.left, whole.bottom - bottom, width, height);
      this.shoot(shot, width, height);
    }
  }

  /** One figure may be in two panes, so each pane poses and dresses it afresh. */
  private shoot(shot: Shot, width: number, height: number): void {
    const { figure, description, stance, motion, time } = shot;
    const centre = motion ? followed(figure, description, motion, time) : new Vector3();
    figure.pose(stance, motion, time);
    figure.dress(shot.finish, shot.isShown);
    this.sticks.visible = !figure.hasSurface && shot.finish !== "ghost";
    if (this.sticks.visible) this.sticks.follow(figure, description);
    this.setting.arrange(centre, stance.height, plantedFeet(shot));

    const narrowest = motion ? NARROWEST.moving : NARROWEST.resting;
    const camera = shot.viewpoint.cameraFor(centre, stance.height, width / height, narrowest);
    this.renderer.render(this.scene.add(figure.root), camera);
    this.scene.remove(figure.root);
    shot.drawn((point) => {
      const { x, y } = point.clone().project(camera);
      return new Vector2(((1 + x) * width) / 2, ((1 - y) * height) / 2);
    });
  }
}

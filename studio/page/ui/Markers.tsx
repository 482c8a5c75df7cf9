/** The markers on a bare mesh, which are dragged or nudged with the arrow keys. */

import { signal, useSignal } from "@preact/signals";
import type { TargetedPointerEvent } from "preact";
import type { Vector2 } from "three";

import type { Point } from "../server/types";
import { marking } from "../state/project";
import { proposal } from "../state/shown";
import { arrowOf } from "../view/camera";
import { sentence } from "../words/findings";

/** From the markers' space to a pane: the pixels of its origin, and pixels in a metre. */
export interface Chart {
  origin: Vector2;
  scale: number;
}

type Points = Record<string, Point>;

export const isSymmetric = signal(true);

/** Pixels that an arrow key moves a marker, alone and with Shift. */
const [NUDGE, SHOVE] = [1, 10];

function moved(points: Points, key: string, [x, y]: Point, midline: number): Points {
  if (!isSymmetric.value) return { ...points, [key]: [x, y] };
  const twin = key.replace(/^(left|right)/, (side) => (side === "left" ? "right" : "left"));
  return { ...points, [twin]: [2 * midline - x, y], [key]: [twin === key ? midline : x, y] };
}

export function Markers({ chart: { origin, scale } }: { chart: Chart }) {
  /** The points during a drag, which are not rigged until it ends, and where on the marker it was taken. */
  const drag = useSignal<{ points: Points; grip: Point; hasMoved: boolean } | null>(null);
  const proposed = proposal.last.value;
  if (!proposed) return null;
  const points = drag.value?.points ?? marking.value.points ?? proposed.points;
  const commit = (points: Points) => (marking.value = { ...marking.value, points });
  const pixels = ([x, y]: Point): Point => [origin.x + x * scale, origin.y - y * scale];
  const clamp = (value: number, most: number) => Math.min(Math.max(value, 0), most);

  const marker = ([key, point]: [string, Point]) => {
    const [[x, y], name] = [pixels(point), sentence(key.replace("_", " ")).slice(0, -1)];
    const take = (event: TargetedPointerEvent<HTMLElement>) => {
      event.currentTarget.setPointerCapture(event.pointerId);
      drag.value = { points, grip: [event.clientX - x, event.clientY - y], hasMoved: false };
    };
    const pull = (event: TargetedPointerEvent<HTMLElement>) => {
      const [held, pane] = [drag.value, event.currentTarget.parentElement];
      if (!held || !pane) return;
      const across = clamp(event.clientX - held.grip[0], pane.clientWidth);
      const down = clamp(event.clientY - held.grip[1], pane.clientHeight);
      const to: Point = [(across - origin.x) / scale, (origin.y - down) / scale];
      drag.value = { ...held, points: moved(held.points, key, to, proposed.midline), hasMoved: true };
    };
    const drop = () => {
      if (drag.value?.hasMoved) commit(drag.value.points);
      drag.value = null;
    };
    const nudge = (event: KeyboardEvent) => {
      const [arrow, step] = [arrowOf(event), (event.shiftKey ? SHOVE : NUDGE) / scale];
      if (!arrow) return;
      event.preventDefault();
      commit(moved(points, key, [point[0] + arrow[0] * step, point[1] + arrow[1] * step], proposed.midline));
    };
    return (
      <button
        key={key}
        type="button"
        class={`marker ${key.replace("_", " ")}`}
        style={{ left: `${x}px`, top: `${y}px` }}
        aria-label={`${name} marker`}
        onPointerDown={take}
        onPointerMove={pull}
        onLostPointerCapture={drop}
        onKeyDown={nudge}
      >
        <span>{name}</span>
      </button>
    );
  };
  return (
    <div class="markers">
      {isSymmetric.value && <div class="midline" style={{ left: `${pixels([proposed.midline, 0])[0]}px` }} />}
      {Object.entries(points).map(marker)}
    </div>
  );
}

/** One view of one figure. */

import { effect, useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Vector2, Vector3 } from "three";

import { assign, role, weighed } from "../state/mapping";
import type { PaneContent } from "../state/panes";
import { showsContacts, showsSkeleton, time } from "../state/playback";
import { marking } from "../state/project";
import type { Look } from "../state/shown";
import { FRONT, ORBIT } from "../view/camera";
import { drawSkeleton, jointAt, type Skeleton } from "../view/overlay";
import type { Shot, Stage } from "../view/stage";
import { roleName, rolesByNode } from "../words/roles";
import { Trouble } from "./Findings";
import { Markers, type Chart } from "./Markers";

/** A press that moves farther than this many pixels is a drag of the camera, and no click. */
const CLICK_SLOP = 4;

/** The node that the pane's tool has chosen. */
function chosenNode(tool: PaneContent["tool"], { description }: Look): number | null | undefined {
  if (tool === "pick") return description.joints[role.value ?? ""]?.index;
  return tool === "weigh" ? weighed.value : null;
}

function actOn(node: number, tool: PaneContent["tool"], { description }: Look): void {
  if (tool === "weigh") weighed.value = node;
  else if (role.value) assign(description.nodes[node]?.label ?? null);
  else role.value = rolesByNode(description).get(node) ?? null;
}

function pointerIn(event: PointerEvent): Vector2 {
  const { left, top } = (event.currentTarget as Element).getBoundingClientRect();
  return new Vector2(event.clientX - left, event.clientY - top);
}

function Tip({ look, node, place }: { look: Look; node: number; place: Vector2 | undefined }) {
  const own = rolesByNode(look.description).get(node);
  return (
    <div class="tip" style={{ left: `${place?.x}px`, top: `${place?.y}px` }}>
      {look.description.nodes[node]?.name}
      <small>{own ? roleName(own) : "No role"}</small>
    </div>
  );
}

export function Pane({ stage, content }: { stage: Stage; content: PaneContent }) {
  const { kind, name, look, motion, tool, trouble } = content;
  const stance = content.stance ?? look?.description.stance;
  const viewpoint = tool === "mark" ? FRONT : ORBIT;
  const picks = tool === "pick" || tool === "weigh";
  const surface = useRef<HTMLCanvasElement>(null);
  const places = useRef<Skeleton["places"]>(new Map());
  const pressed = useRef<Vector2 | null>(null);
  const hovered = useSignal<number | null>(null);
  const chart = useSignal<Chart | null>(null);

  useLayoutEffect(() => {
    if (surface.current) return viewpoint.attach(surface.current, () => stage.invalidate());
  }, [stage, viewpoint]);

  useLayoutEffect(() => {
    const canvas = surface.current;
    if (!canvas || !look || !stance) return;
    const { figure, description } = look;
    const stop = effect(() => {
      const [ringed, only] = [[chosenNode(tool, look), hovered.value], marking.value.only];
      const hasSkeleton = picks || (showsSkeleton.value && figure.hasSurface);
      const hasBones = tool !== "weigh" || showsSkeleton.value;
      const drawn: Shot["drawn"] = (project) => {
        const joints = hasSkeleton
          ? [...description.nodes.entries()].filter(([, node]) => node.is_joint)
          : [];
        places.current = new Map(joints.map(([node]) => [node, project(figure.place(node))]));
        const skeleton = {
          description,
          places: places.current,
          byCertainty: tool === "pick",
          hasBones,
          ringed,
        };
        drawSkeleton(canvas, hasSkeleton ? skeleton : null);
        if (tool !== "mark") return;
        const origin = project(new Vector3().fromArray(stance.base).negate());
        chart.value = { origin, scale: project(new Vector3(1, 0, 0)).x - project(new Vector3()).x };
      };
      const isLeftOut = (node: number) =>
        only.length > 0 && !only.includes(description.nodes[node]?.name ?? "");
      stage.show(canvas, {
        ...{ figure, description, stance, motion, viewpoint, drawn },
        time: motion ? time.value : 0,
        finish: tool === "pick" ? "ghost" : tool === "weigh" ? (weighed.value ?? "own") : "own",
        isShown: (node) => !description.is_bare || !isLeftOut(node),
        showsContacts: showsContacts.value,
      });
    });
    return () => {
      stop();
      stage.show(canvas, null);
    };
  }, [stage, look, motion, stance, tool]);

  const under = (event: PointerEvent) =>
    look && picks ? jointAt(places.current, pointerIn(event), chosenNode(tool, look)) : null;
  const release = (event: PointerEvent) => {
    const isClick =
      event.button === 0 && (pressed.current?.distanceTo(pointerIn(event)) ?? Infinity) < CLICK_SLOP;
    const node = isClick ? under(event) : null;
    if (look && node !== null) actOn(node, tool, look);
  };
  const tipped = picks ? hovered.value : null;

  return (
    <section class="pane" aria-label={kind} data-playing={!!motion}>
      <canvas
        ref={surface}
        class={tipped === null ? "surface" : "surface pointing"}
        tabIndex={0}
        role="application"
        aria-label={`View of ${name}. The arrow keys move it, and plus and minus zoom.`}
        hidden={!look}
        onPointerDown={(event) => (pressed.current = pointerIn(event))}
        onPointerMove={(event) => (hovered.value = event.buttons ? null : under(event))}
        onPointerLeave={() => (hovered.value = null)}
        onPointerUp={release}
      />
      <h2>
        {kind} <span>{name}</span>
      </h2>
      {!look && !trouble && <div class="spinner" />}
      {tool === "mark" && look && chart.value && <Markers chart={chart.value} />}
      {tool === "pick" && role.value && (
        <p class="prompt">
          Click the joint that is the <strong>{roleName(role.value).toLowerCase()}</strong>
        </p>
      )}
      {look && tipped !== null && <Tip look={look} node={tipped} place={places.current.get(tipped)} />}
      {trouble && <Trouble {...trouble} />}
    </section>
  );
}

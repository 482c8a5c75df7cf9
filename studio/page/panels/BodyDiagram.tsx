/** A body and its hands from the front, with a dot for each role. */

import { useSignal } from "@preact/signals";

import { arrowOf } from "../view/camera";
import { CERTAINTIES, roleName, type Certainty } from "../words/roles";

/** A role, with its place across from the midline and down, and its radius. */
type Dot = [role: string, x: number, y: number, radius: number];

const [LARGE, SMALL] = [6, 4.2];

const TRUNK: Dot[] = [
  ["Head", 0, 30, LARGE],
  ["Jaw", 0, 43, SMALL],
  ["Neck", 0, 56, LARGE],
  ["Chest1", 0, 80, LARGE],
  ["Chest", 0, 98, LARGE],
  ["Spine", 0, 116, LARGE],
  ["Hips", 0, 135, LARGE],
];

/** Each digit's joints from the wrist outwards, on the enlarged hand: the first one's place, and the step. */
const DIGITS: [name: string, x: number, y: number, across: number, down: number][] = [
  ["Thumb", 82, 186, -9, 10],
  ["Index", 89, 210, -2.5, 14],
  ["Middle", 102, 212, 0, 15],
  ["Ring", 115, 210, 2, 14],
  ["Pinky", 127, 205, 4, 12],
];

const KNUCKLES = DIGITS.flatMap(([name, x, y, across, down]) => {
  const segments =
    name === "Thumb" ? ["Metacarpal", "Proximal", "Distal"] : ["Proximal", "Intermediate", "Distal"];
  return segments.map((segment, step): Dot => [name + segment, x + step * across, y + step * down, SMALL]);
});

/** The body's left, which is on the right of the picture. */
const SIDE: Dot[] = [
  ["Eye", 8.5, 18, SMALL],
  ["Shoulder", 14, 67, LARGE],
  ["UpperArm", 32, 70, LARGE],
  ["LowerArm", 62, 97, LARGE],
  ["Hand", 92, 122, LARGE],
  ["UpperLeg", 15, 147, LARGE],
  ["LowerLeg", 19, 195, LARGE],
  ["Foot", 21, 239, LARGE],
  ["Toes", 32, 251, SMALL],
  ...KNUCKLES,
];

const DOTS: Dot[] = [
  ...TRUNK,
  ...SIDE.flatMap(([part, x, y, radius]): Dot[] => [
    [`Left${part}`, x, y, radius],
    [`Right${part}`, -x, y, radius],
  ]),
];

export const isOnDiagram = (role: string) => DOTS.some(([other]) => other === role);

/** The flesh of one side, as lines and their widths. */
const FLESH: [path: string, width: number][] = [
  ["M0 44V62", 15],
  ["M0 70H31", 19],
  ["M13 74L8 112L13 142", 30],
  ["M32 70L62 97", 18],
  ["M62 97L92 122", 15],
  ["M94 124L102 131", 16],
  ["M15 147L19 195", 24],
  ["M19 195L21 239", 18],
  ["M21 243L33 251", 14],
  ["M101 176L96 200H119L109 176Z", 22],
  ["M92 178L82 186", 13],
  ...DIGITS.map(([, x, y, across, down]): [string, number] => [
    `M${x} ${y}l${2.5 * across} ${2.5 * down}`,
    11.5,
  ]),
];

/** The nearest dot that lies in an arrow's direction. What lies off to the side counts as farther. */
function neighbour([, x, y]: Dot, [across, up]: [number, number]): Dot | undefined {
  const ahead = (dot: Dot) => (dot[1] - x) * across - (dot[2] - y) * up;
  const cost = (dot: Dot) => ahead(dot) + 2 * Math.abs((dot[1] - x) * up + (dot[2] - y) * across);
  return DOTS.filter((dot) => ahead(dot) > 0).sort((a, b) => cost(a) - cost(b))[0];
}

interface Props {
  certaintyOf: (role: string) => Certainty;
  chosen: string | null;
  onChoose: (role: string) => void;
}

export function BodyDiagram({ certaintyOf, chosen, onChoose }: Props) {
  // The whole diagram is one stop for the Tab key, and the arrows move within it.
  const focused = useSignal("Hips");
  const drawDot = (dot: Dot) => {
    const [role, x, y, radius] = dot;
    const words = `${roleName(role)}: ${CERTAINTIES[certaintyOf(role)]}`;
    const press = (event: KeyboardEvent) => {
      const arrow = arrowOf(event);
      if (arrow) document.getElementById(`role-${neighbour(dot, arrow)?.[0]}`)?.focus();
      else if (event.key === "Enter" || event.key === " ") onChoose(role);
      else return;
      event.preventDefault();
    };
    return (
      <g
        key={role}
        id={`role-${role}`}
        class={`dot ${certaintyOf(role)}`}
        transform={`translate(${x} ${y})`}
        role="button"
        aria-label={words}
        aria-pressed={role === chosen}
        tabindex={role === focused.value ? 0 : -1}
        onClick={() => onChoose(role)}
        onKeyDown={press}
      >
        <title>{words}</title>
        <circle class="halo" r={radius + 3} />
        <circle r={radius} />
      </g>
    );
  };
  const track = ({ target }: FocusEvent) => (focused.value = (target as Element).id.replace("role-", ""));
  return (
    <svg class="diagram" viewBox="-148 0 296 264" role="group" aria-label="Body diagram" onFocusIn={track}>
      <g class="flesh">
        <ellipse cy="26" rx="18" ry="23" />
        {[1, -1].flatMap((side) =>
          FLESH.map(([path, width]) => (
            <path key={side + path} d={path} stroke-width={width} transform={`scale(${side} 1)`} />
          )),
        )}
      </g>
      <text x="-104" y="28">
        Right
      </text>
      <text x="104" y="28">
        Left
      </text>
      {DOTS.map(drawDot)}
    </svg>
  );
}

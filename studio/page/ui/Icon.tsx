/** Line icons on a grid of 24. */

const PATHS = {
  play: "M8 5.5v13l11-6.5z",
  pause: "M8 5v14M16 5v14",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 12.5l4.5 4.5L19 7.5",
  upload: "M12 16V4M7 9l5-5 5 5M4 15v3a2 2 0 002 2h12a2 2 0 002-2v-3",
  download: "M12 4v12M7 11l5 5 5-5M4 15v3a2 2 0 002 2h12a2 2 0 002-2v-3",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 010 10h-3",
  turn: "M20 5v5h-5M19.5 10A8 8 0 1018 17.5",
  frame: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  body: "M12 3a2 2 0 100 4 2 2 0 000-4M4 10h16M12 10v5l-4 6M12 15l4 6",
  walk: "M14 3a2 2 0 100 4 2 2 0 000-4M6 13l3-3h4l2 3 4 1M13 10l-2 6 4 2v4M11 16l-2 3-4 2",
  bone: "M6 15a3 3 0 100 6 3 3 0 000-6M19 3a2 2 0 100 4 2 2 0 000-4M8 16l9.5-9.5",
  feet: "M3 20h18M8 4v8l-1 4h12c0-2-3-2.5-6-5V4",
  marker: "M12 5a7 7 0 100 14 7 7 0 000-14M12 2v5M12 17v5M2 12h5M17 12h5",
  alert: "M12 4L2.5 20h19zM12 10v4M12 17v.01",
  lock: "M6 11h12v9H6zM8.5 11V8a3.5 3.5 0 017 0v3",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

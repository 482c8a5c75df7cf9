/** Play, pause and scrub, over the spans in which each foot is planted. */

import { frameSeconds, isPlaying, seconds, seek, showsContacts, speed, take, time } from "../state/playback";
import { Button } from "./controls";

const SPEEDS = [0.25, 0.5, 1, 2];
const FEET = ["left", "right"];

function Contacts() {
  const spans = showsContacts.value ? take.value?.contacts : undefined;
  return (
    <svg viewBox={`0 0 ${seconds.value || 1} 9`} preserveAspectRatio="none" aria-hidden="true">
      {FEET.map((side, lane) => (
        <path
          key={side}
          class={side}
          d={spans?.[lane]?.map(([from, to]) => `M${from} ${2 + 3 * lane}H${to}v2H${from}z`).join("")}
        />
      ))}
    </svg>
  );
}

/** Apart from the rest, because it changes with every frame. */
function Playhead() {
  const frame = Math.round(time.value / (frameSeconds.value || 1));
  return (
    <input
      type="range"
      aria-label="Frame"
      disabled={seconds.value === 0}
      max={(take.value?.frames ?? 1) - 1}
      value={frame}
      onInput={(event) => seek(event.currentTarget.valueAsNumber * frameSeconds.value)}
    />
  );
}

function Clock() {
  return (
    <span class="clock">
      {Math.min(time.value, seconds.value).toFixed(2)} <small>/ {seconds.value.toFixed(2)} s</small>
    </span>
  );
}

export function Timeline() {
  const isMoving = isPlaying.value && seconds.value > 0;
  return (
    <div class="timeline" role="group" aria-label="Timeline">
      <Button
        icon={isMoving ? "pause" : "play"}
        label={isMoving ? "Pause" : "Play"}
        disabled={seconds.value === 0}
        onClick={() => (isPlaying.value = !isMoving)}
      />
      <div class="feet" title="The bars show when the left and the right foot are planted" aria-hidden="true">
        <span class="left">L</span>
        <span class="right">R</span>
      </div>
      <div class="track">
        <Contacts />
        <Playhead />
      </div>
      <Clock />
      <select
        aria-label="Speed"
        value={speed.value}
        onChange={(event) => (speed.value = Number(event.currentTarget.value))}
      >
        {SPEEDS.map((factor) => (
          <option key={factor} value={factor}>
            {factor}×
          </option>
        ))}
      </select>
    </div>
  );
}

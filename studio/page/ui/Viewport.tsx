/** The panes, the canvas behind them, and the timeline. */

import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";

import { problemOf } from "../server/client";
import type { Problem } from "../server/types";
import { panes } from "../state/panes";
import { showsContacts, showsSkeleton } from "../state/playback";
import { FRONT, ORBIT } from "../view/camera";
import { Stage } from "../view/stage";
import { Button } from "./controls";
import { Trouble } from "./Findings";
import { Pane } from "./Pane";
import { Timeline } from "./Timeline";

const TOGGLES = [
  { icon: "bone", label: "Skeleton", isOn: showsSkeleton },
  { icon: "feet", label: "Foot contacts", isOn: showsContacts },
] as const;

export function Viewport() {
  const canvas = useRef<HTMLCanvasElement>(null);
  const stage = useSignal<Stage | null>(null);
  const failure = useSignal<Problem | null>(null);
  useEffect(() => {
    try {
      if (canvas.current) stage.value = new Stage(canvas.current);
    } catch (error) {
      const remedy = "Turn on graphics acceleration in the browser's settings. Downloads work without it";
      failure.value = {
        kind: "unsupported",
        cause: `nothing can be drawn: ${problemOf(error).cause}`,
        remedy,
      };
    }
    return () => stage.value?.dispose();
  }, []);

  const drawing = stage.value;
  const resetView = () => {
    for (const viewpoint of [ORBIT, FRONT]) viewpoint.reset();
    drawing?.invalidate();
  };
  return (
    <div class="viewport">
      <div class="panes">
        <canvas ref={canvas} />
        {drawing &&
          panes.value.map((content, index) => <Pane key={index} stage={drawing} content={content} />)}
        {failure.value && <Trouble problem={failure.value} />}
        <div class="view-tools">
          {TOGGLES.map(({ icon, label, isOn }) => (
            <Button
              key={label}
              look="quiet"
              icon={icon}
              aria-pressed={isOn.value}
              onClick={() => (isOn.value = !isOn.value)}
            >
              {label}
            </Button>
          ))}
          <Button look="quiet" icon="frame" onClick={resetView}>
            Reset view
          </Button>
        </div>
      </div>
      <Timeline />
    </div>
  );
}

import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";

import logo from "../logo.svg";
import { Panels } from "../panels/Panels";
import { activities, attempt, cancelAll } from "../state/activity";
import { droppedFiles } from "../state/dropping";
import { openFiles } from "../state/intake";
import { role, undo } from "../state/mapping";
import { frameSeconds, isPlaying, seek, showsSkeleton, time } from "../state/playback";
import { character, startOver, tab } from "../state/project";
import { Button } from "./controls";
import { Icon } from "./Icon";
import { Library } from "./Library";
import { Notices, Progress } from "./Status";
import { Viewport } from "./Viewport";
import { Welcome } from "./Welcome";

const SHORTCUTS: Record<string, (() => void) | undefined> = {
  " ": () => (isPlaying.value = !isPlaying.value),
  ",": () => seek(time.value - frameSeconds.value),
  ".": () => seek(time.value + frameSeconds.value),
  s: () => (showsSkeleton.value = !showsSkeleton.value),
  Escape: () => (role.value && tab.value === "joints" ? (role.value = null) : cancelAll()),
  "Ctrl+z": () => tab.value === "joints" && undo(),
};

function press(event: KeyboardEvent): void {
  const isIn = (controls: string) => event.target instanceof Element && event.target.closest(controls);
  const isTyped = isIn("[type=text], [type=number], select") && event.key !== "Escape";
  const pressesControl = event.key === " " && isIn("button, summary, [type=checkbox], [role=button]");
  const action = SHORTCUTS[(event.ctrlKey || event.metaKey ? "Ctrl+" : "") + event.key];
  if (!action || isTyped || pressesControl || event.altKey) return;
  event.preventDefault();
  action();
}

/** Takes files that are dropped anywhere on the page. Gives whether some are being held over it. */
function useDropping(): boolean {
  // Each element that the pointer crosses has an enter and a leave of its own.
  const depth = useSignal(0);
  useEffect(() => {
    const listening = new AbortController();
    const on = (
      type: "dragenter" | "dragleave" | "dragover" | "drop",
      act: (files: DataTransfer) => void,
    ) => {
      const handle = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        act(event.dataTransfer);
      };
      addEventListener(type, handle, { signal: listening.signal });
    };
    on("dragenter", () => depth.value++);
    on("dragleave", () => depth.value--);
    on("dragover", (transfer) => (transfer.dropEffect = "copy"));
    on("drop", (transfer) => {
      depth.value = 0;
      void attempt("Opening files", async () => void openFiles(await droppedFiles(transfer), "any"));
    });
    addEventListener("keydown", press, { signal: listening.signal });
    return () => listening.abort();
  }, []);
  return depth.value > 0;
}

function StartOver() {
  const isAsking = useSignal(false);
  if (!isAsking.value) {
    return (
      <Button look="quiet" onClick={() => (isAsking.value = true)}>
        Start over
      </Button>
    );
  }
  return (
    <Button onClick={startOver} onBlur={() => (isAsking.value = false)}>
      Clear the character and all clips?
    </Button>
  );
}

export function App() {
  const [isDropping, isAtWork] = [useDropping(), character.value !== null];
  return (
    <div class="app" aria-busy={activities.value.length > 0}>
      <header class="top">
        <img src={logo} alt="" />
        <h1>
          rcsf <span>studio</span>
        </h1>
        <Progress />
        <span class="private">
          <Icon name="lock" /> Nothing leaves this computer
        </span>
        {isAtWork && <StartOver />}
      </header>
      {isAtWork ? (
        <main class="workspace">
          <Library />
          <Viewport />
          <Panels />
        </main>
      ) : (
        <Welcome />
      )}
      <Notices />
      {isDropping && (
        <div class="dropping">
          <Icon name="upload" />
          Drop characters, clips or textures
        </div>
      )}
    </div>
  );
}

/** The page before anything is open. */

import { pickFiles } from "../state/dropping";
import { openFiles, openSamples } from "../state/intake";
import { launched } from "../state/project";
import { Button } from "./controls";
import { Icon } from "./Icon";

const FORMATS = ["FBX", "glTF", "VRM", "VRMA", "BVH", "COLLADA", "USD", "OBJ", "STL", "ANIM", "and more"];

const SAMPLES = [
  {
    icon: "walk",
    title: "Play a clip on a character",
    text: "A walk, on the built-in mannequin",
    open: () => openSamples("mannequin", "walk"),
  },
  {
    icon: "marker",
    title: "Rig a bare mesh",
    text: "The mannequin, without its skeleton",
    open: () => openSamples("bare", "walk"),
  },
] as const;

export function Welcome() {
  const pick = (settings: Partial<HTMLInputElement>) =>
    pickFiles(settings, (files) => openFiles(files, "any"));
  return (
    <main class="welcome">
      <h2>Any clip, on any character</h2>
      <p>Retarget, rig and convert for Second Life, VRM, Unity, Unreal, Godot and the web.</p>
      <div class="dropzone">
        <Icon name="upload" />
        <strong>Drop a character, clips or a bare mesh</strong>
        <span>Bring its textures along, or drop the whole folder.</span>
        <div class="buttons">
          <Button look="primary" onClick={() => pick({ multiple: true })}>
            Choose files
          </Button>
          <Button onClick={() => pick({ webkitdirectory: true })}>Choose a folder</Button>
        </div>
        <ul aria-label="Formats">
          {FORMATS.map((format) => (
            <li key={format}>{format}</li>
          ))}
        </ul>
      </div>
      <h3>Or try a sample</h3>
      <div class="samples">
        {SAMPLES.map(({ icon, title, text, open }) => (
          <button key={title} type="button" disabled={!launched.value} onClick={() => void open()}>
            <Icon name={icon} />
            <span>
              <strong>{title}</strong>
              <small>{text}</small>
            </span>
          </button>
        ))}
      </div>
      <footer>
        rcsf {launched.value?.version} ·{" "}
        <a href="licences.txt" target="_blank">
          Licences
        </a>
      </footer>
    </main>
  );
}

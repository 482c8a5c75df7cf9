/** The character and the clips that are open. */

import { pickFiles } from "../state/dropping";
import { openFiles, openSamples, type Intent } from "../state/intake";
import * as project from "../state/project";
import { body, mesh } from "../state/shown";
import { counted } from "../words/findings";
import { Button, Section } from "./controls";
import { Icon } from "./Icon";

const pick = (intent: Intent) => () => pickFiles({ multiple: true }, (files) => openFiles(files, intent));

function Character({ item }: { item: project.Item }) {
  const look = body.last.value ?? mesh.last.value;
  const known = look?.subject.file === item.subject.file ? look.description : null;
  const rig = known?.is_bare ? "Unrigged" : counted(known?.contents.joints ?? 0, "joint");
  const size = known?.hands.length
    ? counted(known.hands.length, "hand")
    : `${known?.stance.height.toFixed(2)} m`;
  const missing = known?.findings.filter(({ code }) =>
    ["texture-missing", "mtl-missing"].includes(code),
  ).length;
  return (
    <div class="character">
      <Icon name="body" />
      <div>
        <strong title={item.name}>{item.name}</strong>
        <small>{known ? `${size} · ${rig}` : "…"}</small>
        <small>{known ? counted(known.contents.triangles, "triangle") : "…"}</small>
      </div>
      {!!missing && (
        <button type="button" class="wanting" onClick={pick("any")}>
          Textures are missing. Drop them here, or <u>find them</u>.
        </button>
      )}
    </div>
  );
}

function Clip({ item, index }: { item: project.Item; index: number }) {
  const [name, playing] = [project.clipName(item, index), project.clip.value];
  return (
    <label class="clip" title={name}>
      <input
        type="radio"
        name="clip"
        checked={playing?.item === item && playing.index === index}
        onChange={() => project.choose(item, index)}
      />
      <span>{name}</span>
      <small>{item.clips[index]?.seconds.toFixed(1)} s</small>
    </label>
  );
}

function ClipFile({ item }: { item: project.Item }) {
  const isOwn = item === project.character.value;
  const clips = item.clips.map((_, index) => <Clip key={index} item={item} index={index} />);
  const isLone = clips.length === 1 && !isOwn;
  return (
    <li>
      <div class="file">
        {isLone ? clips : <h3 title={item.name}>{isOwn ? "The character's own" : item.name}</h3>}
        {!isOwn && item.hasMesh && (
          <Button
            look="quiet"
            icon="body"
            label={`Use ${item.name} as the character`}
            onClick={() => project.setCharacter(item, true)}
          />
        )}
        {!isOwn && (
          <Button
            look="quiet"
            icon="close"
            label={`Remove ${item.name}`}
            onClick={() => project.removeMotion(item)}
          />
        )}
      </div>
      {!isLone && clips}
    </li>
  );
}

export function Library() {
  const [character, motions] = [project.character.value, project.motions.value];
  if (!character) return null;
  const files = [...motions, character].filter((item) => item.clips.length > 0 && !item.isBare);
  return (
    <aside class="library" aria-label="Files">
      <Section
        title="Character"
        action={
          <Button look="quiet" onClick={pick("character")}>
            Change
          </Button>
        }
      >
        <Character item={character} />
      </Section>
      <Section
        title="Clips"
        action={
          <Button look="quiet" icon="plus" onClick={pick("clips")}>
            Add
          </Button>
        }
      >
        {motions.length === 0 && (
          <div class="empty">
            <p>Drop clips anywhere to play them on this character.</p>
            <Button icon="walk" onClick={() => void openSamples("walk")}>
              Try the sample walk
            </Button>
          </div>
        )}
        <ul class="clips">
          {files.map((item) => (
            <ClipFile key={item.subject.file} item={item} />
          ))}
        </ul>
        {files.length > 0 && (
          <label class="clip rest">
            <input
              type="radio"
              name="clip"
              checked={!project.clip.value}
              onChange={() => project.choose(undefined)}
            />
            <span>Rest pose</span>
          </label>
        )}
      </Section>
    </aside>
  );
}

/** Where the result goes, what became of it on the way, and the download. */

import type { Exported, Options } from "../server/types";
import { chosenDelivery, clipChoice, download, usualName } from "../state/delivering";
import { saveFile } from "../state/dropping";
import { deliveredClips, deliveredName, delivery, deliveryOptions, launched } from "../state/project";
import {
  Button,
  Choices,
  NumberInput,
  Section,
  Select,
  Switch,
  TextInput,
  type Choice,
} from "../ui/controls";
import { Findings, Trouble } from "../ui/Findings";
import { Icon } from "../ui/Icon";
import { DESTINATIONS, type Delivery, type Field } from "../words/destinations";
import { byteSize, counted } from "../words/findings";
import { Command } from "./Command";

function Setting({ field, kind }: { field: Field; kind: Delivery }) {
  const { option, label } = field;
  const own = deliveryOptions.value[kind.id];
  const value = own?.[option] ?? kind.options[option];
  const onChange = (next: Options[string]) => {
    deliveryOptions.value = { ...deliveryOptions.value, [kind.id]: { ...own, [option]: next } };
  };
  const [common, text] = [{ label, onChange }, String(value ?? "")];
  switch (field.type) {
    case "text":
      return <TextInput {...common} value={text} />;
    case "switch":
      return <Switch {...common} value={!!value} />;
    case "number": {
      const { min, max, step, usual } = field;
      const number = typeof value === "number" ? value : undefined;
      return <NumberInput {...common} {...{ min, max, step }} hint={String(usual)} value={number} />;
    }
    case "choice":
      return <Select {...common} value={text} choices={Object.entries(field.choices)} />;
    case "standard": {
      const standards = launched.value?.standards.map(({ name, title }): Choice => [name, title]) ?? [];
      return <Select {...common} value={text} choices={[["", "Its own"], ...standards]} />;
    }
  }
}

function ClipSelect() {
  const { count, open, picked } = clipChoice.value;
  const all: Choice<typeof picked>[] = [
    ["all", count === 1 ? "With the clip" : `All ${count}`],
    ["chosen", "Only the one playing"],
    ["none", "None of those added"],
  ];
  const choices = all.filter(([choice]) => open[choice]);
  if (choices.length < 2) return null;
  const pick = (choice: string) => (deliveredClips.value = choice as typeof picked);
  return <Select label="Clips" value={picked} choices={choices} onChange={pick} />;
}

/** Metres. A smaller offset is not worth typing. */
const LEAST_OFFSET = 0.002;

function UploadSettings({ upload }: { upload: NonNullable<Exported["upload"]> }) {
  const positions = upload.overrides.length > 0 ? "On" : "Off";
  const offset = Math.abs(upload.pelvis_offset_m) < LEAST_OFFSET ? 0 : upload.pelvis_offset_m;
  const rows = [
    ["Include skin weight", "On"],
    ["Include joint positions", positions],
    ["Lock scale if joint position defined", positions],
    ["Z offset", offset.toFixed(3)],
  ];
  return (
    <table class="settings">
      <caption>Set these in the upload dialog</caption>
      <tbody>
        {rows.map(([name, value]) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>{value}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Outcome({ kind, made, parts }: { kind: Delivery; made: Exported; parts: Blob[] }) {
  const upload = kind.holds === "worn mesh" ? made.upload : null;
  // The table says the same as the first, and nobody expects the character in an animation's file.
  const expected = kind.holds === "animation" ? ["meshes-not-held", "clips-not-held"] : [];
  const isNews = (code: string) => !(upload && code === "upload-settings") && !expected.includes(code);
  return (
    <div class={download.current.value ? "outcome" : "outcome stale"}>
      <Section title="Result">
        <p class="verdict">
          <Icon name="check" />
          {upload ? "Ready. It passed the checks for Second Life's uploader." : "Ready to download."}
        </p>
        <p class="help">
          {made.files.length > 1 && `A zip of ${counted(made.files.length, "file")}: unpack it first. `}
          {kind.next}
        </p>
        {upload && <UploadSettings upload={upload} />}
        <Findings findings={made.findings.filter(({ code }) => isNews(code))} />
      </Section>
      <Command commands={made.commands} needs={made.needs} files={parts.slice(1)} />
    </div>
  );
}

export function ExportPanel() {
  const kind = chosenDelivery.value;
  const destination = DESTINATIONS.find(({ deliveries }) => kind && deliveries.includes(kind));
  const [last, ready, problem] = [download.last.value, download.current.value, download.problem.value];
  const lacksClips = kind?.holds === "animation" && clipChoice.value.count === 0;
  const waiting = !kind
    ? "Choose a destination"
    : problem || lacksClips
      ? "Nothing to download"
      : "Preparing…";
  return (
    <>
      <div class="scroll">
        <Section title="Where is it going?">
          <Choices
            label="Destination"
            look="tiles"
            value={destination?.deliveries[0].id ?? ""}
            choices={DESTINATIONS.map(({ name, deliveries }) => [deliveries[0].id, name])}
            onChange={(id) => (delivery.value = id)}
          />
          {kind && destination && destination.deliveries.length > 1 && (
            <Choices
              label="What to make"
              value={kind.id}
              choices={destination.deliveries.map(({ id, label }) => [id, label])}
              onChange={(id) => (delivery.value = id)}
            />
          )}
          {kind?.fields.map((field) => (
            <Setting key={kind.id + field.option} field={field} kind={kind} />
          ))}
          {kind && <ClipSelect />}
          {kind && (
            <TextInput
              label="File name"
              hint={usualName.value}
              value={deliveredName.value}
              onChange={(name) => (deliveredName.value = name)}
            />
          )}
        </Section>
        {lacksClips && <p class="empty">Add a clip to make an animation of it.</p>}
        {problem && <Trouble problem={problem} retry={download.retry} />}
        {kind && last && !problem && <Outcome kind={kind} made={last.answer} parts={last.parts} />}
      </div>
      <footer>
        <Button
          look="primary"
          icon="download"
          disabled={!ready}
          onClick={() => ready && saveFile(ready.answer.name, ready.parts[0])}
        >
          <span>{ready ? `Download ${ready.answer.name}` : waiting}</span>
          {ready && <small>{byteSize(ready.parts[0]?.size ?? 0)}</small>}
        </Button>
      </footer>
    </>
  );
}

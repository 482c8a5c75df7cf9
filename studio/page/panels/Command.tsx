/** The command line that makes the same download. */

import { useSignal } from "@preact/signals";

import { notify } from "../state/activity";
import { saveFile } from "../state/dropping";
import { Button, Section } from "../ui/controls";

export function Command({ commands, needs, files }: { commands: string[]; needs: string[]; files: Blob[] }) {
  const [text, copied] = [commands.join("\n"), useSignal("")];
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => (copied.value = text),
      () =>
        notify({ kind: "io", cause: "the browser refused to copy it", remedy: "Select it, and copy that" }),
    );
  const isCopied = copied.value === text;
  return (
    <Section
      title="The same as a command"
      action={
        <Button look="quiet" icon={isCopied ? "check" : "copy"} onClick={() => void copy()}>
          {isCopied ? "Copied" : "Copy"}
        </Button>
      }
    >
      <pre class="command">
        {commands.map((command, index) => (
          <code key={index}>
            {command
              .split(/( )/)
              .map((word, place) => (word === " " ? word : <span key={place}>{word}</span>))}
          </code>
        ))}
      </pre>
      {needs.length > 0 && (
        <p class="help">Run it in the folder of your files, with these saved there too:</p>
      )}
      {needs.map((name, index) => (
        <Button
          key={name}
          icon="download"
          label={`Save ${name}`}
          onClick={() => saveFile(name, files[index])}
        >
          <span>{name}</span>
        </Button>
      ))}
    </Section>
  );
}

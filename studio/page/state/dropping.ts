/** Files to and from the user's disk. */

export interface Dropped {
  /** From the folder that was dropped, with `/` between its parts. */
  path: string;
  file: File;
}

const isHidden = (path: string) => /(^|\/)\./.test(path);

async function filesBelow(entry: FileSystemEntry): Promise<Dropped[]> {
  const path = entry.fullPath.slice(1);
  if (isHidden(entry.name)) return [];
  if (entry.isFile) {
    const file = await new Promise<File>((found, fail) => (entry as FileSystemFileEntry).file(found, fail));
    return [{ path, file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: Dropped[] = [];
  for (;;) {
    // A reader gives about a hundred entries at a time.
    const some = await new Promise<FileSystemEntry[]>((found, fail) => reader.readEntries(found, fail));
    if (some.length === 0) return files.sort((a, b) => a.path.localeCompare(b.path));
    files.push(...(await Promise.all(some.map(filesBelow))).flat());
  }
}

/** Must be called within the drop's event, after which the browser empties the transfer. */
export async function droppedFiles(transfer: DataTransfer): Promise<Dropped[]> {
  const each = [...transfer.items].map(async (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return filesBelow(entry);
    return file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(each)).flat();
}

/** Opens the browser's dialog. `use` is not called if the user picks nothing. */
export function pickFiles(settings: Partial<HTMLInputElement>, use: (files: Dropped[]) => unknown): void {
  const input = document.createElement("input");
  Object.assign(input, { type: "file", ...settings });
  input.onchange = () => {
    const files = [...(input.files ?? [])].map((file) => ({
      path: file.webkitRelativePath || file.name,
      file,
    }));
    use(files.filter(({ path }) => !isHidden(path)));
  };
  input.click();
}

/** Long enough for a browser that first asks where to save. */
const DOWNLOAD_LIFE_MS = 600_000;

export function saveFile(name: string, bytes: Blob | undefined): void {
  if (!bytes) return;
  const href = URL.createObjectURL(bytes);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_LIFE_MS);
}

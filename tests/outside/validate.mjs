// Runs the Khronos glTF validator on each file that is named, with its side files.
// Prints the errors, and exits with 1 if there is any, or with 2 if no file is named.

import { readFile } from "node:fs/promises";
import path from "node:path";
import process from "node:process";

import validator from "gltf-validator";

const ERROR_SEVERITY = 0;

async function errorsOf(file) {
  const bytesOf = async (name) => new Uint8Array(await readFile(name));
  try {
    const report = await validator.validateBytes(await bytesOf(file), {
      maxIssues: 0,
      externalResourceFunction: (uri) => bytesOf(path.join(path.dirname(file), decodeURIComponent(uri))),
    });
    return report.issues.messages
      .filter(({ severity }) => severity === ERROR_SEVERITY)
      .map(({ code, pointer, offset, message }) => `${code} at ${pointer ?? `byte ${offset}`}: ${message}`);
  } catch (error) {
    return [`UNREADABLE: ${error}`];
  }
}

const names = process.argv.slice(2);
if (names.length === 0) {
  process.stderr.write("usage: node validate.mjs FILE...\n");
  process.exit(2);
}

// `npm run` moves to this folder, and leaves the caller's in INIT_CWD.
const folder = process.env.npm_lifecycle_event === "validate" ? process.env.INIT_CWD : process.cwd();
let invalid = 0;
for (const name of names) {
  const errors = await errorsOf(path.resolve(folder, name));
  process.stdout.write(errors.map((error) => `${name}: ${error}\n`).join(""));
  invalid += errors.length > 0 ? 1 : 0;
}
process.stdout.write(`${names.length - invalid} of ${names.length} files are valid glTF\n`);
process.exitCode = invalid > 0 ? 1 : 0;

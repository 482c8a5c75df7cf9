/** A temporary folder, the command to run in it, and a studio that is started there. */

import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";

import { test as base, expect, type Page } from "@playwright/test";
import { unzipSync } from "fflate";

const RCSF = resolve(process.env.RCSF ?? join(import.meta.dirname, "../../target/debug/rcsf"));

export const WALK = readFileSync(join(import.meta.dirname, "../samples/walk.bvh"));

export class Desk {
  readonly folder = mkdtempSync(join(tmpdir(), "rcsf-studio-"));
  private server?: ChildProcess;

  read(name: string): Buffer {
    return readFileSync(join(this.folder, name));
  }

  write(name: string, bytes: string | Uint8Array): void {
    writeFileSync(join(this.folder, name), bytes);
  }

  /** Throws unless the command exits with 0. */
  rcsf(...words: string[]): string {
    return execFileSync(RCSF, words, { cwd: this.folder, encoding: "utf8", stdio: "pipe" });
  }

  /** Runs lines as a user's shell would. */
  shell(lines: string[]): void {
    const env = { ...process.env, PATH: dirname(RCSF) + delimiter + process.env.PATH };
    execFileSync("sh", ["-ec", lines.join("\n")], { cwd: this.folder, env, stdio: "pipe" });
  }

  /** Gives the address that it prints. */
  async start(...words: string[]): Promise<string> {
    const server = spawn(RCSF, ["studio", "--no-open", ...words], { cwd: this.folder });
    this.server = server;
    const failure = once(server, "exit").then(() => [`it ended: ${server.stderr.read()}`]);
    const [printed] = (await Promise.race([once(server.stdout, "data"), failure])) as unknown[];
    expect(String(printed)).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/\n$/);
    return String(printed).trim();
  }

  clear(): void {
    this.server?.kill();
    rmSync(this.folder, { recursive: true });
  }
}

/** What a user does on the page. */
export class User {
  constructor(
    private readonly page: Page,
    private readonly desk: Desk,
  ) {}

  async drop(...names: string[]): Promise<void> {
    const files = names.map((name) => ({ name, base64: this.desk.read(name).toString("base64") }));
    const dataTransfer = await this.page.evaluateHandle((files) => {
      const transfer = new DataTransfer();
      for (const { name, base64 } of files) {
        transfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
      }
      return transfer;
    }, files);
    await this.page.getByRole("main").dispatchEvent("drop", { dataTransfer });
  }

  async open(address: string): Promise<void> {
    await this.page.goto(address);
    await expect(this.page.locator(".samples button:enabled, .workspace").first()).toBeVisible();
  }

  pane(kind: string) {
    return this.page.getByRole("region", { name: kind, exact: true }).and(this.page.locator(".pane"));
  }

  async seesPlaying(kind: string): Promise<void> {
    await expect(this.pane(kind)).toHaveAttribute("data-playing", "true");
    await expect(this.page.locator(".app")).toHaveAttribute("aria-busy", "false");
  }

  /** The pixels of the middle of a pane, clear of its title and the buttons. */
  async picture(kind: string): Promise<string> {
    const { x, y, width, height } = (await this.pane(kind).boundingBox())!;
    const clip = { x, y: y + height / 5, width, height: 0.6 * height };
    return (await this.page.screenshot({ clip })).toString("base64");
  }

  async exportTo(destination: string): Promise<void> {
    await this.page.getByRole("tab", { name: "Export" }).click();
    await this.page.getByRole("radio", { name: destination }).check();
  }

  /** Clicks a button, and saves what it downloads on the desk. A zip is unpacked. */
  async save(button: string | RegExp): Promise<void> {
    const started = this.page.waitForEvent("download");
    await this.page.getByRole("button", { name: button }).click();
    const download = await started;
    const [name, bytes] = [download.suggestedFilename(), readFileSync(await download.path())];
    const files = name.endsWith(".zip") ? unzipSync(bytes) : { [name]: bytes };
    for (const [name, content] of Object.entries(files)) this.desk.write(name, content);
  }

  /** Checks that the commands on the page make the same bytes as were downloaded, and gives them. */
  async repeatsByCommand(name: string): Promise<string[]> {
    const commands = await this.page.locator(".command code").allTextContents();
    const downloaded = this.desk.read(name);
    rmSync(join(this.desk.folder, name));
    this.desk.shell(commands);
    expect(this.desk.read(name).equals(downloaded), "the command makes the download").toBe(true);
    return commands;
  }
}

export const test = base.extend<{ desk: Desk; user: User }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  desk: async ({}, use) => {
    const desk = new Desk();
    await use(desk);
    desk.clear();
  },
  user: async ({ page, desk }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => {
      if (!/^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url())) faults.push(`it fetched ${request.url()}`);
    });
    await use(new User(page, desk));
    expect(faults).toEqual([]);
  },
});

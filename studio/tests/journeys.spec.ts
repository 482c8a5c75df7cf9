/** The main jobs, each from a dropped file to a valid download. */

import { expect } from "@playwright/test";

import { test, WALK, type Desk } from "./desk";

interface Gltf {
  nodes: { mesh?: number; skin?: number }[];
  meshes: { primitives: { attributes: Record<string, number | undefined> }[] }[];
  extensions: { VRMC_vrm: { humanoid: { humanBones: Record<string, unknown> } } };
}

/** Writes the mannequin as glTF, with its JSON changed. */
function mannequin(desk: Desk, name: string, standard: string, change: (json: Gltf) => object): void {
  desk.rcsf("convert", "mannequin", "--to", standard, "--no-khr-skeleton-bone", "-o", name);
  desk.write(name, JSON.stringify(change(JSON.parse(desk.read(name).toString()) as Gltf)));
}

test("a clip goes onto a character, and to Unreal", async ({ page, desk, user }) => {
  const clip = `-it's <img src=x> $HOME "walk".bvh`;
  desk.write(clip, WALK);
  desk.rcsf("convert", "mannequin", "--to", "mixamo", "-o", "hero.fbx");
  await user.open(await desk.start());
  await user.drop(clip, "hero.fbx");
  await user.seesPlaying("Source");
  await user.seesPlaying("Result");
  await expect(user.pane("Source").getByRole("heading")).toContainText(clip.replace(".bvh", ""));
  for (const foot of ["left", "right"]) {
    await expect(page.locator(`.track .${foot}`)).toHaveAttribute("d", /^M/);
  }

  const first = await user.picture("Result");
  await page.getByRole("slider", { name: "Frame" }).press("PageUp");
  await expect.poll(() => user.picture("Result"), "the character moves").not.toBe(first);

  await page.getByRole("radio", { name: "In place" }).check();
  await user.exportTo("Unreal");
  await user.save(/^Download hero-unreal\.fbx/);
  expect(desk.rcsf("validate", "hero-unreal.fbx", "--as", "ue5")).toContain(": valid as ue5");
  expect(JSON.parse(desk.rcsf("inspect", "hero-unreal.fbx", "--json"))).toHaveProperty("clips.length", 1);
  expect((await user.repeatsByCommand("hero-unreal.fbx")).join()).toContain("--root-motion in-place");
});

test("a wrong map is corrected by clicking", async ({ page, desk, user }) => {
  mannequin(desk, "hero.gltf", "vrm", (json) => {
    const bones = json.extensions.VRMC_vrm.humanoid.humanBones;
    [bones.head, bones.neck] = [bones.neck, undefined];
    return json;
  });
  desk.write("walk.bvh", WALK);
  await user.open(await desk.start("hero.gltf", "walk.bvh"));
  await page.getByRole("tab", { name: "Joints" }).click();
  await user.seesPlaying("Result");
  await page.getByRole("button", { name: /^Head:/ }).press("Enter");
  await expect(page.getByRole("combobox", { name: "Joint" }).locator(":checked")).toHaveText("Found: neck");
  const wrong = await user.picture("Result");

  // The pointer goes down the body's middle until it is over the joint.
  const { x, y, width, height } = (await user.pane("Joints").boundingBox())!;
  const isOver = async () => (await page.locator(".tip").allTextContents()).join().startsWith("head");
  for (let down = 0.15 * height; !(await isOver()); down += 4) {
    expect(down, "the head's joint is in the upper half").toBeLessThan(height / 2);
    await page.mouse.move(x + width / 2, y + down);
  }
  await page.mouse.down();
  await page.mouse.up();
  await expect(page.getByRole("button", { name: "Head: Set by you" })).toBeVisible();
  await expect.poll(() => user.picture("Result"), "the result follows").not.toBe(wrong);

  await page.getByRole("button", { name: /^Left toes:/ }).click();
  await page.getByRole("combobox", { name: "Joint" }).selectOption("It has no such joint");
  await user.save("Save map");
  expect(desk.read("hero.map.toml").toString()).toMatch(/^Head = "head"[^]*^LeftToes = ""$/m);

  await user.exportTo("Godot");
  await user.save(/^Download hero-godot\.zip/);
  expect(desk.rcsf("validate", "hero-godot.glb", "--as", "godot")).toContain(": valid as godot");
  expect((await user.repeatsByCommand("hero-godot.glb")).join()).toContain("--onto-map hero.map.toml");
});

test("a bare mesh is rigged, and goes to Second Life", async ({ page, desk, user }) => {
  mannequin(desk, "scan.gltf", "rcsf", (json) => {
    for (const { attributes } of json.meshes.flatMap((mesh) => mesh.primitives)) {
      attributes.JOINTS_0 = attributes.WEIGHTS_0 = undefined;
    }
    return { ...json, nodes: [{ mesh: 0 }], scenes: [{ nodes: [0] }], skins: undefined };
  });
  await user.open(await desk.start());
  await user.drop("scan.gltf", "scan.bin");

  const place = async (name: string) =>
    (await page.getByRole("button", { name: `${name} marker` }).boundingBox())!;
  const [left, right] = [await place("Left elbow"), await place("Right elbow")];
  const [x, y, pull] = [left.x + left.width / 2, left.y + left.height / 2, 6];
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + pull, y);
  await page.mouse.up();
  await expect.poll(async () => (await place("Left elbow")).x).toBeCloseTo(left.x + pull, -0.3);
  expect((await place("Right elbow")).x, "its twin mirrors it").toBeCloseTo(right.x - pull, -0.3);

  await page.getByRole("button", { name: "Rig it" }).click();
  await page.getByRole("button", { name: "Try the sample walk" }).click();
  await user.seesPlaying("Rigged");
  await page.getByRole("switch", { name: "Show weights" }).check();
  const arm = await user.picture("Rigged");
  await page.getByRole("combobox", { name: "Joint" }).selectOption("Right upper leg");
  await expect.poll(() => user.picture("Rigged"), "another joint's weights show").not.toBe(arm);

  await user.exportTo("Second Life");
  await expect(page.getByRole("row", { name: "Include skin weight On" })).toBeVisible();
  await user.seesPlaying("As worn");
  await user.save(/^Download scan-sl\.dae/);
  expect(desk.rcsf("validate", "scan-sl.dae", "--as", "bento")).toContain("valid as bento, with 0 errors");
  await user.save("Save scan.markers.toml");
  expect((await user.repeatsByCommand("scan-sl.dae")).join()).toContain("--markers scan.markers.toml");
});

test("bad files and cancelled work leave the rest as it was", async ({ page, desk, user }) => {
  desk.write("walk.bvh", WALK);
  desk.rcsf("convert", "mannequin", "-o", "whole.glb");
  desk.write("broken.glb", desk.read("whole.glb").subarray(0, 200));
  desk.write("huge.fbx", Buffer.alloc(1_000_001));
  await user.open(await desk.start("walk.bvh", "--limit", "input-bytes=1000000"));
  await user.seesPlaying("Result");

  await user.drop("broken.glb", "huge.fbx");
  const alert = (text: string) => page.getByRole("alert").filter({ hasText: text });
  await expect(alert("broken.glb")).toContainText("Export or download the file again.");
  await expect(alert("huge.fbx")).toContainText("--limit input-bytes=1000001");
  await user.seesPlaying("Result");

  // A job that is held back stands in for a long one.
  await page.route("**/api/jobs", () => undefined);
  await page.getByRole("switch", { name: "Mirror" }).check();
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(alert("Cancelled")).toBeVisible();
  await page.unroute("**/api/jobs");
  await page.getByRole("button", { name: "Try again" }).press("Enter");
  await user.seesPlaying("Result");

  await page.reload();
  await expect(page.getByRole("switch", { name: "Mirror" })).toBeChecked();
});

test("clips that are read differently take a command each", async ({ page, desk, user }) => {
  desk.write("walk.bvh", WALK);
  desk.write("stroll.bvh", WALK);
  await user.open(await desk.start("walk.bvh", "stroll.bvh"));
  await page.getByRole("tab", { name: "Joints" }).click();
  await page.getByRole("radio", { name: "Clip", exact: true }).check();
  await page.getByRole("combobox", { name: "Unit" }).selectOption("Centimetres");

  await user.exportTo("The web");
  await user.save(/^Download mannequin-web\.glb/);
  expect(await user.repeatsByCommand("mannequin-web.glb")).toHaveLength(2);
  const { clips } = JSON.parse(desk.rcsf("inspect", "mannequin-web.glb", "--json")) as { clips: unknown };
  expect(clips).toMatchObject([{ name: "walk" }, { name: "stroll" }]);

  await user.exportTo("VRM");
  await page.getByRole("radio", { name: "Animation" }).check();
  await user.save(/^Download mannequin-vrm\.zip/);
  for (const name of ["walk", "stroll"]) {
    const found: unknown = JSON.parse(desk.rcsf("inspect", `mannequin-vrm_${name}.vrma`, "--json"));
    expect(found).toMatchObject({ humanoid: true, clips: [{ name }] });
  }
});

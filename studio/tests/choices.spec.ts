/** What the user has set goes where they meant it to, and is not lost unasked. */

import { expect } from "@playwright/test";

import { test, WALK } from "./desk";

test("a trim is of one file", async ({ page, desk, user }) => {
  desk.write("first.bvh", WALK);
  desk.write("second.bvh", WALK);
  await user.open(await desk.start("first.bvh", "second.bvh"));
  await user.seesPlaying("Result");
  await page.getByLabel("To (s)").fill("1");
  await page.getByLabel("To (s)").press("Tab");
  await user.exportTo("The web");
  await user.save(/^Download mannequin-web\.glb/);
  const { clips } = JSON.parse(desk.rcsf("inspect", "mannequin-web.glb", "--json")) as {
    clips: { seconds: number }[];
  };
  expect(clips.map(({ seconds }) => seconds.toFixed(1))).toEqual(["1.0", "3.4"]);
  await user.repeatsByCommand("mannequin-web.glb");
});

test("a rigged mesh is replaced only if the user agrees", async ({ page, desk, user }) => {
  desk.rcsf("convert", "mannequin", "-o", "hero.glb");
  await user.open(await desk.start());
  await page.locator(".samples button", { hasText: /mesh/i }).click();
  await page.getByRole("button", { name: "Rig it" }).click();
  await expect(user.pane("Rigged")).toBeVisible();
  const name = page.locator(".character strong");
  const before = await name.innerText();

  const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
  await user.drop("hero.glb");
  await asked;
  await expect(page.locator(".app")).toHaveAttribute("aria-busy", "false");
  await expect(name).toHaveText(before);

  page.once("dialog", (dialog) => void dialog.accept());
  await user.drop("hero.glb");
  await expect(name).toHaveText("hero.glb");
});

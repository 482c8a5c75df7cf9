/** What the server refuses. */

import { request, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";

import { expect } from "@playwright/test";

import { test, WALK } from "./desk";

/** Unlike `fetch`, it sends the path and the headers as they are given. Resolves once the reply begins. */
function send(address: string, path: string, headers = {}, body?: string): Promise<IncomingMessage> {
  const { hostname, port } = new URL(address);
  const method = body === undefined ? "GET" : "POST";
  return new Promise((answered, failed) => {
    request({ hostname, port, path, method, headers, agent: false }, answered).on("error", failed).end(body);
  });
}

const status = async (...asked: Parameters<typeof send>) => (await send(...asked)).resume().statusCode;
const subject = (file: number) => ({ file, side_files: [], joints: {} });

test("a request needs the token, and the studio's own host and origin", async ({ desk }) => {
  const address = await desk.start();
  const { pathname: root, origin, port } = new URL(address);
  expect(await status(address, root)).toBe(200);
  expect(await status(address, `${root}api/launch`, { origin })).toBe(200);

  for (const path of ["/", "/api/launch", `/${"0".repeat(32)}/api/launch`, `${root.slice(0, -2)}/`]) {
    expect(await status(address, path), path).toBe(403);
  }
  expect(await status(address, "/api/files/a.bvh", {}, "bytes")).toBe(403);
  for (const headers of [
    { host: `example.test:${port}` },
    { origin: "http://example.test" },
    { origin: "null" },
  ]) {
    expect(await status(address, `${root}api/launch`, headers), JSON.stringify(headers)).toBe(403);
  }
});

test("it reads no file that it was not handed", async ({ desk }) => {
  desk.rcsf("convert", "mannequin", "-o", "hero.gltf");
  const address = await desk.start();
  const root = new URL(address).pathname;
  for (const path of ["hero.bin", "../hero.bin", "assets/../../hero.bin"]) {
    expect(await status(address, root + path), path).toBe(404);
  }
  const job = async (job: object) => text(await send(address, `${root}api/jobs`, {}, JSON.stringify(job)));
  const sent = await send(address, `${root}api/files/hero.gltf`, {}, desk.read("hero.gltf").toString());
  const { id } = JSON.parse(await text(sent)) as { id: number };
  expect(await job({ job: "model", subject: subject(id) })).toMatch(/"error":.*hero\.bin/);
  expect(await job({ job: "model", subject: subject(id + 1) })).toContain("does not hold that file");

  const exporting = { job: "export", character: subject(0), motions: [], name: "a.glb", motion_options: {} };
  expect(await job({ ...exporting, options: { to: "hero.gltf" } })).toContain(
    "no file of this name was given",
  );
  expect(await status(address, `${root}api/jobs`, {}, "{")).toBe(400);
});

test("uploads are bounded, each and together", async ({ desk }) => {
  const address = await desk.start("--limit", "input-bytes=100");
  const upload = (bytes: number, headers = {}) =>
    status(address, `${new URL(address).pathname}api/files/a.bvh`, headers, "x".repeat(bytes));
  expect(await upload(101)).toBe(413);
  expect(await upload(101, { "transfer-encoding": "chunked" })).toBe(413);
  for (const expected of [200, 200, 200, 200, 413]) expect(await upload(100)).toBe(expected);
});

test("open jobs are bounded, and closing them makes room", async ({ desk }) => {
  desk.write("walk.bvh", WALK);
  const address = await desk.start("walk.bvh");
  const path = `${new URL(address).pathname}api/jobs`;
  // At this rate a job takes far longer than sending all of them does.
  const long = { job: "play", subject: subject(3), clip: 0, onto: subject(0), options: { fps: 10_000 } };
  const replies = await Promise.all(
    Array.from({ length: 24 }, () => send(address, path, {}, JSON.stringify(long))),
  );
  expect(replies.filter(({ statusCode }) => statusCode === 200).length).toBeGreaterThanOrEqual(16);
  expect(replies.map(({ statusCode }) => statusCode)).toContain(429);

  for (const reply of replies) reply.destroy();
  const short = JSON.stringify({ job: "describe", subject: subject(0) });
  await expect.poll(async () => text(await send(address, path, {}, short))).toContain('"humanoid":true');
});

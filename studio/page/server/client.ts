/** Requests to the server. Paths are relative, so each carries the token that is in the page's own address. */

import type { Jobs, Launch, Problem, Upload } from "./types";

/** One piece of work that the user can watch and cancel. */
export interface Task {
  signal: AbortSignal;
  /** `share` is from 0 to 1, or null where it is not known. */
  progress(stage: string, share: number | null): void;
}

export class Refusal extends Error {
  constructor(readonly problem: Problem) {
    super(problem.cause);
  }
}

const UNREACHABLE: Problem = {
  kind: "unreachable",
  cause: "the studio's program does not answer",
  remedy: "If it was stopped, start it again, and use the new address that it prints",
};

export function problemOf(error: unknown): Problem {
  if (error instanceof Refusal) return error.problem;
  if (error instanceof DOMException && error.name === "AbortError") {
    return { kind: "cancelled", cause: "cancelled" };
  }
  return { kind: "internal", cause: error instanceof Error ? error.message : String(error) };
}

/** Takes any failure but a cancellation for a lost connection. */
function reaching<T>(request: Promise<T>, signal?: AbortSignal | null): Promise<T> {
  return request.catch(() => {
    signal?.throwIfAborted();
    throw new Refusal(UNREACHABLE);
  });
}

async function send(path: string, init: RequestInit = {}): Promise<Response> {
  const response = await reaching(fetch(`api/${path}`, init), init.signal);
  if (response.ok) return response;
  const body = (await response.json().catch(() => ({}))) as { error?: Problem };
  throw new Refusal(body.error ?? UNREACHABLE);
}

export async function launch(): Promise<Launch> {
  return (await (await send("launch")).json()) as Launch;
}

/** `path` is the file's place among those that came with it. */
export async function upload(path: string, file: Blob, task: Task): Promise<Upload> {
  const init = { method: "POST", body: file, signal: task.signal };
  return (await (await send(`files/${encodeURIComponent(path)}`, init)).json()) as Upload;
}

/** Frees a file's memory. Nothing depends on whether that works. */
export function forget(id: number): void {
  send(`files/${id}`, { method: "DELETE" }).catch(() => undefined);
}

type Line =
  | { stage: string; share: number | null }
  | { error: Problem }
  /** The parts' bytes follow this line. */
  | { answer: unknown; parts: number[] };

const NEWLINE = 10;

/** Runs a job. The reply is lines of JSON, and closing it cancels the job. */
export async function run<Name extends keyof Jobs>(
  job: Name,
  question: Jobs[Name][0],
  task: Task,
): Promise<{ answer: Jobs[Name][1]; parts: Blob[] }> {
  const body = JSON.stringify({ job, ...question });
  const reader = (await send("jobs", { method: "POST", body, signal: task.signal })).body?.getReader();
  const next = async () => reader && (await reaching(reader.read(), task.signal)).value;

  const decoder = new TextDecoder();
  let [text, chunk] = ["", await next()];
  while (chunk) {
    const end = chunk.indexOf(NEWLINE);
    text += decoder.decode(end < 0 ? chunk : chunk.subarray(0, end), { stream: true });
    if (end < 0) {
      chunk = await next();
      continue;
    }
    const line = JSON.parse(text) as Line;
    [text, chunk] = ["", chunk.subarray(end + 1)];
    if ("error" in line) throw new Refusal(line.error);
    if ("stage" in line) {
      task.progress(line.stage, line.share);
      continue;
    }
    const rest = [];
    for (; chunk; chunk = await next()) rest.push(chunk);
    return { answer: line.answer as Jobs[Name][1], parts: split(new Blob(rest), line.parts) };
  }
  throw new Refusal(UNREACHABLE);
}

function split(bytes: Blob, sizes: number[]): Blob[] {
  let end = 0;
  return sizes.map((size) => bytes.slice(end, (end += size), "application/octet-stream"));
}

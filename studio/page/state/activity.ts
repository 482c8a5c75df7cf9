/** The work that is under way, and the failures that belong to no one panel. */

import { signal } from "@preact/signals";

import { problemOf, type Task } from "../server/client";
import type { Problem } from "../server/types";

export interface Activity {
  title: string;
  stage: string;
  share: number | null;
  controller: AbortController;
}

export const activities = signal<Activity[]>([]);
export const notices = signal<Problem[]>([]);

/** Lists some work for as long as it runs. */
export async function track<T>(
  title: string,
  work: (task: Task) => Promise<T>,
  controller = new AbortController(),
): Promise<T> {
  const isOwn = (activity: Activity) => activity.controller === controller;
  const progress = (stage: string, share: number | null) => {
    activities.value = activities.peek().map((old) => (isOwn(old) ? { ...old, stage, share } : old));
  };
  activities.value = [...activities.peek(), { title, stage: "", share: null, controller }];
  try {
    return await work({ signal: controller.signal, progress });
  } finally {
    activities.value = activities.peek().filter((activity) => !isOwn(activity));
  }
}

export function cancelAll(): void {
  for (const activity of activities.peek()) activity.controller.abort();
}

export function notify(problem: Problem): void {
  if (problem.kind !== "cancelled") notices.value = [...notices.peek(), problem];
}

/** Tracks work that the user asked for, and tells them if it fails. */
export function attempt(title: string, work: (task: Task) => Promise<void>): Promise<void> {
  return track(title, work).catch((error: unknown) => notify(problemOf(error)));
}

/** The clock that every view shares. */

import { computed, effect, signal } from "@preact/signals";

import { chosen } from "./project";
import { bodyPlaying, sourcePlaying } from "./shown";

/** A frame that took longer than this many seconds was a pause, as in a hidden tab. */
const LONGEST_STEP = 0.25;

export const time = signal(0);
export const speed = signal(1);
export const isPlaying = signal(!matchMedia("(prefers-reduced-motion: reduce)").matches);
export const showsSkeleton = signal(false);
export const showsContacts = signal(true);

/** The take that the timeline shows. */
export const take = computed(() => (bodyPlaying.last.value ?? sourcePlaying.last.value)?.motion.take ?? null);
export const seconds = computed(() => take.value?.seconds ?? 0);
export const frameSeconds = computed(() => seconds.value / Math.max(1, (take.value?.frames ?? 0) - 1));

export function seek(to: number): void {
  isPlaying.value = false;
  time.value = Math.min(Math.max(to, 0), seconds.value);
}

effect(() => {
  if (chosen.value) time.value = 0;
});

effect(() => {
  const length = seconds.value;
  if (!isPlaying.value || length === 0) return;
  let before: number | undefined;
  const tick = (now: number) => {
    const step = Math.min((now - (before ?? now)) / 1000, LONGEST_STEP);
    before = now;
    time.value = (time.peek() + step * speed.peek()) % length;
    request = requestAnimationFrame(tick);
  };
  let request = requestAnimationFrame(tick);
  return () => cancelAnimationFrame(request);
});

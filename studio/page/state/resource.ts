/** An answer from the server that follows its question. */

import { computed, effect, signal, untracked, type ReadonlySignal } from "@preact/signals";

import { problemOf, type Task } from "../server/client";
import type { Problem } from "../server/types";
import { track } from "./activity";

/** A question that cannot be put yet. The last answer stays. */
export const WAIT = "wait";

export interface Resource<Answer> {
  /** The last answer, which outlasts a failure, so that the work so far stays in view. */
  last: ReadonlySignal<Answer | null>;
  /** The answer to the question as it stands. */
  current: ReadonlySignal<Answer | null>;
  problem: ReadonlySignal<Problem | null>;
  retry: () => void;
}

interface Outcome<Answer> {
  key: string;
  answer?: Answer;
  problem?: Problem;
}

/**
 * Asks again whenever the question's JSON changes, and cancels what it no longer needs. A question of null
 * drops the answer. `patience` is the milliseconds that a question must stand, as one that is being typed.
 */
export function resource<Question extends object, Answer>(
  title: string,
  ask: () => Question | null | typeof WAIT,
  answer: (question: Question, task: Task) => Promise<Answer>,
  patience = 0,
): Resource<Answer> {
  const question = computed(ask);
  const tries = signal(0);
  const key = computed(() => JSON.stringify([question.value, tries.value]));
  const last = signal<Answer | null>(null);
  const outcome = signal<Outcome<Answer> | null>(null);

  const pursue = (key: string) => {
    const asked = question.value;
    if (asked === null) last.value = outcome.value = null;
    if (asked === null || asked === WAIT) return;
    const controller = new AbortController();
    let isWanted = true;
    const work = async (task: Task) => {
      try {
        if (patience) await new Promise((resume) => setTimeout(resume, patience));
        const found = await answer(asked, task);
        if (!isWanted) return;
        last.value = found;
        outcome.value = { key, answer: found };
      } catch (error) {
        if (isWanted) outcome.value = { key, problem: problemOf(error) };
      }
    };
    void track(title, work, controller);
    return () => {
      isWanted = false;
      controller.abort();
    };
  };
  effect(() => {
    const now = key.value;
    return untracked(() => pursue(now));
  });

  const settled = computed(() => (outcome.value?.key === key.value ? outcome.value : null));
  return {
    last,
    current: computed(() => settled.value?.answer ?? null),
    problem: computed(() => settled.value?.problem ?? null),
    retry: () => tries.value++,
  };
}

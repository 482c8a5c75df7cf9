/** What is under way, and what went wrong. */

import { activities, cancelAll, notices } from "../state/activity";
import { Button } from "./controls";
import { Trouble } from "./Findings";

export function Progress() {
  const all = activities.value;
  const shown = all.find((activity) => activity.stage) ?? all[0];
  return (
    <div class="progress" role="status">
      {shown && (
        <div>
          <progress
            aria-label={shown.title}
            {...(shown.share !== null && { value: shown.share })}
            key={shown.share === null}
          />
          <span>
            {shown.title}
            {shown.stage && <small aria-hidden="true">{shown.stage}</small>}
          </span>
          <Button look="quiet" onClick={cancelAll}>
            Cancel
          </Button>
        </div>
      )}
    </div>
  );
}

export function Notices() {
  return (
    <div class="notices">
      {notices.value.map((problem, index) => (
        <Trouble key={index} problem={problem}>
          <Button
            look="quiet"
            icon="close"
            label="Dismiss"
            onClick={() => (notices.value = notices.value.filter((other) => other !== problem))}
          />
        </Trouble>
      ))}
    </div>
  );
}

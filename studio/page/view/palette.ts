/** Colours that the canvases share with the style sheet, which defines them. */

type Name = "left" | "right" | "accent" | "text" | "faint" | "sure" | "likely" | "unsure" | "set" | "absent";

const known = new Map<Name, string>();

export function colour(name: Name): string {
  const value = known.get(name) ?? getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
  known.set(name, value);
  return value;
}

/** The body's left, its right, or neither. */
export function sideColour(role: string): string {
  return colour(role.startsWith("Left") ? "left" : role.startsWith("Right") ? "right" : "text");
}

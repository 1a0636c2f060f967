// What the server offers.

/**
 * @typedef {{ severity: "error" | "warning" | "note", text: string }} Message
 *
 * @typedef {object} Status
 * @property {number} serial
 * @property {string} name
 * @property {number} variant The one that is asked for.
 * @property {number | null} take Names the last good result.
 * @property {boolean} is_baking
 * @property {number | null} progress
 * @property {Message[]} messages
 *
 * @typedef {{ forces: string, trails: boolean, axes: boolean }} OverlayChoice
 *
 * @typedef {object} Scene What only a simulation knows.
 * @property {number} up The index of the axis.
 * @property {number} meters_per_unit
 * @property {number} frames
 * @property {number} trail_stride
 * @property {OverlayChoice} overlays
 * @property {{ name: string, kind: string, number: number }[]} bodies
 *
 * @typedef {object} Description
 * @property {number | null} variant
 * @property {number[] | null} variants Those of a folder.
 * @property {Record<string, unknown>} draws
 * @property {string[]} twins
 * @property {number | null} twin The place among those of the one that is shown.
 * @property {{ name: string, time: number | null, bodies: string[] }[]} outcomes
 * @property {{ name: string, time: number, mutable: string }[]} events
 * @property {{ time: number, between: string[] }[]} contacts
 * @property {Scene | null} scene
 */

/**
 * Waits until there is a status other than the known one.
 * @param {number | undefined} known
 * @returns {Promise<Status>}
 */
export async function nextStatus(known) {
  return (await fetch(`/status?known=${known ?? ""}`)).json();
}

/**
 * Gives null if a newer result has replaced the take, or the server is gone. The next status reports both.
 * @param {number} take
 * @param {string} part
 */
export async function fetchPart(take, part) {
  const response = await fetch(`/take/${take}/${part}`).catch(() => null);
  if (response && !response.ok) throw new Error(await response.text());
  return response?.status === 200 ? response : null;
}

/** @param {number} index */
export async function requestVariant(index) {
  await fetch(`/variant/${index}`, { method: "POST" });
}

/** @param {number} number From 1, or 0 for the original. */
export async function requestTwin(number) {
  await fetch(`/twin/${number}`, { method: "POST" });
}

// Values as people read them. Unknown is a dash, never zero.

const UNKNOWN = "–";
const numbers = new Intl.NumberFormat("en");

/** @param {number} [value] */
export const count = (value) => (value === undefined ? UNKNOWN : numbers.format(value));

/** @param {number} value @param {string} noun */
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {number} [value] */
export function bytes(value) {
  if (value === undefined) return UNKNOWN;
  const units = ["MiB", "GiB", "TiB", "PiB"];
  const power = units.findLastIndex((_, i) => i === 0 || value >= 1024 ** (i + 2));
  const size = value / 1024 ** (power + 2);
  // Rounded down, so that what is shown as idle can be asked for.
  return `${count(size < 10 ? Math.floor(size * 10) / 10 : Math.floor(size))} ${units[power]}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 60) return `${Math.max(0, Math.floor(seconds))} s`;
  const minutes = Math.floor(seconds / 60);
  const parts = { d: Math.floor(minutes / 1440), h: Math.floor(minutes / 60) % 24, min: minutes % 60 };
  return Object.entries(parts).filter(([, value]) => value).map(([unit, value]) => `${value} ${unit}`).join(" ");
}

/** @param {string} time */
export const ago = (time) => `${duration((Date.now() - Date.parse(time)) / 1000)} ago`;

/** @param {string} [time] */
export const date = (time) => time && new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** The daemon's sentences have times in UTC, as RFC 3339. @param {string} [text] */
export const withDates = (text) => text?.replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g, (time) => date(time) ?? time);

/** @param {string[]} names */
export const some = (names, most = 4) =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${count(names.length - most)} more` : "");

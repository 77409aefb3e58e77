// Values as people read them. Unknown is a dash, never zero.

export const UNKNOWN = "–";
const numbers = new Intl.NumberFormat("en");
const dates = new Intl.DateTimeFormat(undefined, {
  year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short",
});

/** @param {number} [value] */
export const count = (value) => (value === undefined ? UNKNOWN : numbers.format(value));

/** @param {number} value @param {string} noun */
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

const fewDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** Of GPU-hours. @param {number} value */
export const hours = (value) => (value >= 100 ? count(Math.round(value)) : value > 0 && value < 0.001 ? "<0.001" : fewDigits.format(value));

/** @param {number} ratio */
export const percent = (ratio) => (ratio > 0 && ratio < 0.01 ? "<1%" : `${count(Math.round(100 * ratio))}%`);

/** @param {number} [value] */
export function bytes(value) {
  if (value === undefined) return UNKNOWN;
  const units = ["MiB", "GiB", "TiB", "PiB"];
  const power = units.findLastIndex((_, i) => i === 0 || value >= 1024 ** (i + 2));
  const size = value / 1024 ** (power + 2);
  // Rounded down, so that what is shown as idle can be asked for.
  return `${count(size < 10 ? Math.floor(size * 10) / 10 : Math.floor(size))} ${units[power]}`;
}

/** @param {number} [seconds] */
export function duration(seconds) {
  if (seconds === undefined) return UNKNOWN;
  if (seconds < 60) return `${Math.max(0, Math.floor(seconds))} s`;
  const minutes = Math.floor(seconds / 60);
  const parts = { d: Math.floor(minutes / 1440), h: Math.floor(minutes / 60) % 24, min: minutes < 1440 && minutes % 60 };
  return Object.entries(parts).filter(([, value]) => value).map(([unit, value]) => `${value}\u00a0${unit}`).join(" ");
}

/** Negative for the past. @param {string} time */
export const secondsUntil = (time) => (Date.parse(time) - Date.now()) / 1000;

/** @param {string} time */
export const ago = (time) => `${duration(-secondsUntil(time))} ago`;

/** In the browser's zone, which it names. @param {string} [time] */
export const date = (time) => time && dates.format(new Date(time));

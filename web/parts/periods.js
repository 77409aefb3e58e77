// Times in the address, as the API takes them.

/** "6h" or "2d" counts back from now. @param {string} [since] */
export function timeOf(since) {
  const [, amount, unit] = since?.match(/^(\d{1,4})([hd])$/) ?? [];
  return amount ? new Date(Date.now() - Number(amount) * (unit === "d" ? 24 : 1) * 3600_000).toISOString() : since;
}

/** @type {[string, string][]} */
export const RECENT_PERIODS = [["", "at any time"], ["1h", "in the last hour"], ["6h", "in the last 6 hours"], ["1d", "in the last day"], ["7d", "in the last week"]];

/** "2027-01-31", in the browser's zone. @param {Date} time */
export const dayOf = (time) => new Date(time.getTime() - 60_000 * time.getTimezoneOffset()).toISOString().slice(0, 10);

/** When such a day begins, or the one so many days later. Any other text stays. @param {string} [day] */
export function startOfDay(day, daysLater = 0) {
  const time = new Date(`${day}T00:00`);
  if (Number.isNaN(time.getTime())) return day;
  time.setDate(time.getDate() + daysLater);
  return time.toISOString();
}

/** With both ends. @param {string} first @param {string} last */
export function daysFrom(first, last) {
  const days = [];
  for (let time = Date.parse(first); time <= Date.parse(last); time += 86_400_000) days.push(new Date(time).toISOString().slice(0, 10));
  return days;
}

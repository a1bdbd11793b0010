// Numbers, sizes, times and pairs as people write them.

/** @param {number | bigint} number */
export function count(number) {
  return number.toLocaleString("en-US");
}

/** @param {number} number */
function rounded(number) {
  return number.toLocaleString("en-US", { maximumFractionDigits: Math.abs(number) < 100 ? 1 : 0 });
}

/** @param {number} number */
export function rate(number) {
  return `${rounded(number)}/s`;
}

/** @param {number | bigint} size */
export function bytes(size) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  const power = Math.max(0, Math.floor(Math.log2(Number(size)) / 10));
  return `${rounded(Number(size) / 1024 ** power)} ${units[power]}`;
}

/** @type {[string, number][]} */
const TIME_UNITS = [
  ["year", 31536e6],
  ["day", 864e5],
  ["hour", 36e5],
  ["minute", 6e4],
  ["second", 1e3],
];

/** @param {number | bigint} milliseconds */
export function duration(milliseconds) {
  const size = Number(milliseconds);
  const unit = TIME_UNITS.find(([, length]) => size >= length);
  const amount = rounded(size / (unit?.[1] ?? 1));
  return unit ? `${amount} ${unit[0]}${amount === "1" ? "" : "s"}` : `${amount} ms`;
}

/**
 * In the browser's time zone.
 * @param {number | bigint} timestamp
 */
export function time(timestamp) {
  const date = new Date(Number(timestamp));
  const local = new Date(date.getTime() - date.getTimezoneOffset() * 6e4);
  if (timestamp < 0 || Number.isNaN(local.getTime())) {
    return timestamp < 0 ? "none" : String(timestamp);
  }
  return local.toISOString().replace("T", " ").slice(0, -1);
}

/**
 * @param {number} amount
 * @param {string} noun
 */
export function plural(amount, noun) {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** @param {number | bigint} offset Negative where a group has committed none. */
export function committed(offset) {
  return offset < 0 ? "none" : count(offset);
}

/**
 * Splits "key=value" at its first equals sign.
 * @param {string} line
 */
export function splitPair(line) {
  const [key, ...rest] = line.split("=");
  return { key, value: rest.join("=") };
}

// The difference between two texts, line by line.

const MAX_CELLS = 16e6;

/** @typedef {{change: "" | "added" | "removed", text: string}} Line */

/**
 * Parts that are too long to compare are shown as replaced whole.
 * @param {string} before
 * @param {string} after
 * @returns {Line[]}
 */
export function diff(before, after) {
  const [a, b] = [before.split("\n"), after.split("\n")];
  const width = b.length + 1;
  const isSmall = a.length * b.length <= MAX_CELLS;

  // How many lines the rests from i and from j have in common.
  const common = new Uint16Array(isSmall ? (a.length + 1) * width : 0);
  for (let i = a.length - 1; isSmall && i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      const at = i * width + j;
      common[at] =
        a[i] === b[j] ? common[at + width + 1] + 1 : Math.max(common[at + width], common[at + 1]);
    }
  }

  /** @type {Line[]} */
  const lines = [];
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    if (a[i] === b[j]) {
      lines.push({ change: "", text: a[i++] });
      j++;
    } else if (
      i < a.length &&
      (j === b.length || !isSmall || common[(i + 1) * width + j] >= common[i * width + j + 1])
    ) {
      lines.push({ change: "removed", text: a[i++] });
    } else {
      lines.push({ change: "added", text: b[j++] });
    }
  }
  return lines;
}

// Bytes as base64 and as hex.

/** @param {string} base64 */
export function fromBase64(base64) {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}

/** @param {Uint8Array} data */
export function hex(data) {
  return Array.from(data, (byte) => byte.toString(16).padStart(2, "0")).join(" ");
}

/** @param {Uint8Array} data */
export function hexDump(data) {
  const lines = [];
  for (let at = 0; at < data.length; at += 16) {
    const line = data.subarray(at, at + 16);
    const text = Array.from(line, (byte) =>
      byte >= 32 && byte < 127 ? String.fromCharCode(byte) : ".",
    );
    lines.push(`${at.toString(16).padStart(6, "0")}  ${hex(line).padEnd(47)}  ${text.join("")}`);
  }
  return lines.join("\n");
}

/**
 * Null unless the text is pairs of hex digits, perhaps with spaces.
 * @param {string} text
 */
export function hexToBase64(text) {
  const digits = text.replace(/\s/g, "");
  return /^[0-9a-f]*$/i.test(digits) && digits.length % 2 === 0
    ? btoa(digits.replace(/../g, (pair) => String.fromCharCode(parseInt(pair, 16))))
    : null;
}

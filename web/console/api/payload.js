// What a key, a value or a part of a header holds.

import { fromBase64 } from "./bytes.js";

/** Such bytes are valid UTF-8, but come from a number or a binary format far more often than text. */
const CONTROL_CHARACTER = /[^\P{Cc}\t\n\r]/u;

export class Payload {
  /**
   * @param {Record<string, any>} holder A record or a header, as the broker gives it.
   * @param {"key" | "value"} name
   */
  constructor(holder, name) {
    /** @type {string | null | undefined} */
    this.utf8 = holder[name];
    /** @type {string | undefined} */
    this.base64 = holder[`${name}_base64`];
    /** @type {number | undefined} */
    this.schemaId = holder[`${name}_schema_id`];
    this.isNull = this.utf8 === null;
    this.isBinary = this.base64 !== undefined || CONTROL_CHARACTER.test(this.utf8 ?? "");
    /**
     * What there is to read: its own text, or the JSON that its schema makes of it.
     * @type {string | undefined}
     */
    this.text = holder[`${name}_decoded`] ?? (this.isBinary ? undefined : (this.utf8 ?? ""));
  }

  /** @param {number} atLeast The rest may be left out. */
  bytes(atLeast = Infinity) {
    return this.base64 === undefined
      ? new TextEncoder().encode(this.utf8?.slice(0, atLeast))
      : fromBase64(this.base64.slice(0, 4 * Math.ceil(atLeast / 3)));
  }
}

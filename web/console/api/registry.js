// The schema registry's routes.

import { call, get, orElse, path } from "./http.js";

export const FORMATS = { AVRO: "Avro", JSON: "JSON Schema", PROTOBUF: "Protobuf" };

/**
 * @typedef {object} Version
 * @property {string} subject
 * @property {number} version
 * @property {number} id
 * @property {string} schema
 * @property {keyof FORMATS} [schemaType]
 * @property {{name: string, subject: string, version: number}[]} [references]
 */

/** @param {Version} version */
export function formatOf({ schemaType = "AVRO" }) {
  return FORMATS[schemaType];
}

/**
 * @param {string} subject
 * @param {string} version
 * @returns {Promise<Version>}
 */
export function loadVersion(subject, version) {
  return get(path`/subjects/${subject}/versions/${version}`);
}

/**
 * @param {string} subject
 * @returns {Promise<Version | null>}
 */
export function loadLatest(subject) {
  return orElse(loadVersion(subject, "latest"), null);
}

/** @param {string} subject */
function configPath(subject) {
  return subject ? path`/config/${subject}` : "/config";
}

/**
 * Of a subject, or with "" of the registry. It is "" for a subject that has none of its own.
 * @param {string} subject
 * @returns {Promise<string>}
 */
export async function loadLevel(subject) {
  return (await orElse(get(configPath(subject)), {})).compatibilityLevel ?? "";
}

/**
 * @param {string} subject
 * @param {string} level
 */
export function saveLevel(subject, level) {
  return level
    ? call("PUT", configPath(subject), { body: { compatibility: level } })
    : call("DELETE", configPath(subject));
}

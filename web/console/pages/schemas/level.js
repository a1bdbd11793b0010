// Chooses a compatibility level.

import { loadLevel, saveLevel } from "../../api/registry.js";
import { h } from "../../ui/dom.js";
import { messageOf, select, toast } from "../../ui/widgets.js";

const LEVELS = [
  "NONE",
  "BACKWARD",
  "BACKWARD_TRANSITIVE",
  "FORWARD",
  "FORWARD_TRANSITIVE",
  "FULL",
  "FULL_TRANSITIVE",
];

/**
 * Of a subject, or with "" of the registry.
 * @param {string} subject
 */
export async function levelChooser(subject) {
  let saved = await loadLevel(subject);
  const inherited = subject ? { "": `${await loadLevel("")}, as the registry` } : {};
  const onchange = async () => {
    const level = chooser.value;
    try {
      await saveLevel(subject, level);
      saved = level;
      toast("The compatibility level is saved.");
    } catch (error) {
      chooser.value = saved;
      toast(messageOf(error), true);
    }
  };
  const levels = Object.fromEntries(LEVELS.map((each) => [each, each]));
  const chooser = select(Object.assign(levels, inherited), saved, { onchange });
  return h("label", {}, "Compatibility ", chooser);
}

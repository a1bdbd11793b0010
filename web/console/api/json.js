// JSON with exact numbers. JSON.parse alone would round 9223372036854775807.

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
const STRING_OR_NUMBER = new RegExp(String.raw`${STRING}|-?\d[\d.eE+-]*`, "g");
const TOKEN = new RegExp(String.raw`${STRING}|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+`, "g");
const MAX_INDENTED_DEPTH = 40;

/**
 * A whole number that a double cannot hold becomes a BigInt.
 * @param {string} text
 * @returns {any}
 */
export function parse(text) {
  if (!/\d{16}/.test(text)) {
    return JSON.parse(text);
  }
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))
      ? `{"\\u0000":"${token}"}`
      : token,
  );
  return JSON.parse(marked, (_, value) =>
    /^-?\d+$/.test(value?.["\0"] ?? "") ? BigInt(value["\0"]) : value,
  );
}

/**
 * A BigInt is written as a number.
 * @param {unknown} value
 * @returns {string}
 */
export function stringify(value) {
  if (typeof value === "bigint") {
    return String(value);
  }
  if (Array.isArray(value)) {
    return `[${value.map(stringify).join(",")}]`;
  }
  if (value === null || typeof value !== "object") {
    return JSON.stringify(value);
  }
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${members.map(([name, member]) => `${JSON.stringify(name)}:${stringify(member)}`).join(",")}}`;
}

/**
 * The tokens of JSON, with the spaces that lay it out on lines; null for other text. Every number
 * and string stays as it was written.
 * @param {string} text
 */
export function layOut(text) {
  try {
    JSON.parse(text);
  } catch {
    return null;
  }
  let depth = 0;
  const newline = () => `\n${"  ".repeat(Math.min(depth, MAX_INDENTED_DEPTH))}`;
  return (text.match(TOKEN) ?? []).map((token) => {
    if (token === "{" || token === "[") {
      depth++;
      return token + newline();
    }
    if (token === "}" || token === "]") {
      depth--;
      return newline() + token;
    }
    return token === "," ? `,${newline()}` : token === ":" ? ": " : token;
  });
}

/**
 * JSON laid out on lines. Other text is returned as it is.
 * @param {string} text
 */
export function indent(text) {
  return layOut(text)?.join("") ?? text;
}

/**
 * The lines of a stream. It fails on bytes that are not UTF-8.
 * @param {ReadableStream} bytes
 * @returns {AsyncGenerator<string>}
 */
export async function* linesOf(bytes) {
  const reader = bytes.pipeThrough(new TextDecoderStream("utf-8", { fatal: true })).getReader();
  let rest = "";
  for (let read; !(read = await reader.read()).done;) {
    const lines = read.value.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    yield* lines;
  }
  if (rest !== "") {
    yield rest;
  }
}

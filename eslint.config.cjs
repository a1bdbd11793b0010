// CommonJS, because `require` follows NODE_PATH to where `make lint` installs the packages.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  { ignores: ["build/"] },
  js.configs.recommended,
  { rules: { curly: "error", eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["**/*.cjs"], languageOptions: { globals: globals.node } },
  { files: ["web/**/*.js"], languageOptions: { globals: globals.browser } },
];

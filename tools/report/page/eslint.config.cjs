const js = require("@eslint/js");

// The scripts are joined into one, so each uses names that another declares. tsc checks those.
module.exports = [js.configs.recommended, {
  files: ["**/*.js"],
  languageOptions: {sourceType: "script"},
  rules: {"no-undef": "off", "no-unused-vars": ["error", {vars: "local"}], "eqeqeq": "error", "no-var": "error", "prefer-const": "error"},
}];

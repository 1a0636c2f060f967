import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { ignores: ["**/page/*.js"], languageOptions: { globals: globals.node } },
  // The viewer's checks send some of their functions to the page.
  { files: ["**/viewer/*.js"], languageOptions: { globals: { ...globals.browser, viewer: "readonly" } } },
  {
    files: ["**/page/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names from a scene must go in as text.",
        })),
      ],
    },
  },
];

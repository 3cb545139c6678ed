// Rules for the report's scripts and styles, and for their tests. Paths are from the top of the project.
import css from '@eslint/css';
import js from '@eslint/js';
import globals from 'globals';

const markup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({
  property,
  message: 'Names from a capture must stay text: use element().',
}));

export default [
  {
    files: ['**/*.js'],
    languageOptions: { ecmaVersion: 2022 },
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: 'error',
      'max-len': ['error', 120],
      'max-lines': ['error', 400],
      'no-eval': 'error',
      'no-restricted-properties': ['error', ...markup],
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
      quotes: ['error', 'single', { avoidEscape: true }],
      semi: 'error',
    },
  },
  { files: ['plugins/**/*.js'], languageOptions: { globals: globals.browser } },
  // Tests hand functions to the browser too.
  { files: ['tests/**/*.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ['**/*.css'],
    language: 'css/css',
    plugins: { css },
    rules: {
      ...css.configs.recommended.rules,
      // The colours are declared in one sheet and used in all.
      'css/no-invalid-properties': ['error', { allowUnknownVariables: true }],
      'css/use-baseline': ['error', { available: 2023 }],
    },
  },
];

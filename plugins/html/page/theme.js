// Follows the system's light or dark setting, until the reader chooses.
import { button } from 'report/widgets.js';

const KEY = 'npupipe-theme';

/** Calls `use` with the browser's storage. A notebook's frame has none, so there a choice lasts until a reload. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export function themeButton() {
  const root = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)');
  const node = button('', choose, { class: 'theme' });
  let chosen = withStorage((storage) => storage.getItem(KEY));

  function choose() {
    chosen = root.dataset.theme === 'dark' ? 'light' : 'dark';
    withStorage((storage) => storage.setItem(KEY, chosen));
    apply();
  }

  function apply() {
    const isDark = chosen === null ? system.matches : chosen === 'dark';
    root.dataset.theme = isDark ? 'dark' : 'light';
    node.textContent = isDark ? 'Light' : 'Dark';
    node.ariaLabel = `${node.textContent} theme`;
    document.dispatchEvent(new Event('themechange'));
  }

  system.addEventListener('change', apply);
  apply();
  return node;
}

/** A colour of the present theme, for a canvas. */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

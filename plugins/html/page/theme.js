// Follows the system's light or dark setting, until the reader chooses.
import { button } from 'report/widgets.js';

export function themeButton() {
  const root = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)');
  const node = button('', () => apply(root.dataset.theme !== 'dark'), { class: 'theme' });

  function apply(isDark) {
    root.dataset.theme = isDark ? 'dark' : 'light';
    node.textContent = isDark ? 'Light' : 'Dark';
    node.ariaLabel = `${node.textContent} theme`;
    document.dispatchEvent(new Event('themechange'));
  }

  system.addEventListener('change', () => apply(system.matches));
  apply(system.matches);
  return node;
}

/** A colour of the present theme, for a canvas. */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

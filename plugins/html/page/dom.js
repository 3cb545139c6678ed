// Builds elements. Strings only ever become text nodes, so no name from a capture can become markup.

/**
 * element('p.note', {title: 'a', onclick() {}, style: {width: '1px'}}, child...). The attributes may be left out.
 * Children may be nested in arrays. Null, undefined and false are skipped, as children and as attributes.
 */
export const element = (selector, ...children) => build('http://www.w3.org/1999/xhtml', selector, children);

/** The same, for the parts of a drawing. */
export const shape = (selector, ...children) => build('http://www.w3.org/2000/svg', selector, children);

function build(namespace, selector, children) {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElementNS(namespace, tag);
  if (classes.length > 0) node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node.addEventListener(name.slice(2), value);
    else if (name === 'style') Object.assign(node.style, value);
    else if (isPresent(value)) node.setAttribute(name, value);
  }
  return fill(node, children);
}

/** Replaces a node's children, which are given as to `element`. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return node;
}

function isPresent(value) {
  return value !== null && value !== undefined && value !== false;
}

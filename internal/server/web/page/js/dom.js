// Builds and updates elements. A string only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | number | boolean | null | undefined} Leaf What is false or absent shows nothing. */
/** @typedef {Leaf | Iterable<Content>} Content */
/** @typedef {string | number | boolean | undefined} Value */
/** @typedef {{style?: Record<string, string>, class?: Value | Value[], [name: string]: unknown}} Attributes */

/** @type {<Kind extends Element>(id: string, kind: new () => Kind) => Kind} */
export function control(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no ${kind.name} called ${id}`);
  return element;
}

/** @type {(id: string) => HTMLElement} */
export const byId = (id) => control(id, HTMLElement);

/**
 * Gives an attribute of the event's target, or of its nearest ancestor that has it.
 * @type {(event: Event, attribute: string) => string | undefined}
 */
export function targeted({ target }, attribute) {
  const element = target instanceof Element ? target.closest(`[${attribute}]`) : null;
  return element?.getAttribute(attribute) ?? undefined;
}

// Control characters and invisible ones could disguise a text. Emoji need the two joiners.
const invisible = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** @type {(text: string) => string} */
export const visible = (text) => text.replace(invisible, (c) => `\\u${c.codePointAt(0)?.toString(16).padStart(4, "0")}`);

/** @type {(value: unknown) => boolean} */
const present = (value) => value !== undefined && value !== null && value !== false && value !== "";

/** @type {(content: Content) => Node[]} */
function nodesOf(content) {
  if (content instanceof Node) return [content];
  if (Array.isArray(content)) return content.flatMap(nodesOf);
  return present(content) ? [new Text(visible(String(content)))] : [];
}

/** @type {<Kind extends HTMLElement | SVGElement>(element: Kind, attributes: Attributes, children: Content) => Kind} */
function fill(element, { style = {}, class: classes = [], ...attributes }, children) {
  for (const [name, value] of Object.entries({ ...attributes, class: [classes].flat().filter(present).join(" ") })) {
    if (present(value)) element.setAttribute(name, String(value));
  }
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  element.append(...nodesOf(children));
  return element;
}

/** @type {(tag: string, attributes: Attributes, ...children: Content[]) => HTMLElement} */
export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Attributes, ...children: Content[]) => SVGElement} */
export const svg = (tag, attributes, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Gives parent these children. It changes only what differs, so that focus, selected text and a click
 * under way outlast a live update.
 * @type {(parent: Element, ...children: Content[]) => void}
 */
export function show(parent, ...children) {
  syncChildren(parent, nodesOf(children));
}

/**
 * A node with data-key never comes to stand for something else, so a focused button keeps its meaning.
 * @type {(node: Node) => string | null}
 */
const keyOf = (node) => (node instanceof Element ? node.getAttribute("data-key") : null);

/** @type {(parent: Element, wanted: Node[]) => void} */
function syncChildren(parent, wanted) {
  const keys = new Set(wanted.map(keyOf));
  const gone = [...parent.children].filter((child) => keyOf(child) !== null && !keys.has(keyOf(child)));
  for (const child of gone) child.remove();
  let old = parent.firstChild;
  for (const fresh of wanted) {
    if (old?.nodeName === fresh.nodeName && keyOf(old) === keyOf(fresh)) {
      syncNode(old, fresh);
      old = old.nextSibling;
    } else if (old && keyOf(old) === null && keyOf(fresh) === null) {
      const replaced = old;
      old = old.nextSibling;
      replaced.replaceWith(fresh);
    } else {
      parent.insertBefore(fresh, old);
    }
  }
  while (old) {
    const surplus = old;
    old = old.nextSibling;
    surplus.remove();
  }
}

/** @type {(old: Node, fresh: Node) => void} */
function syncNode(old, fresh) {
  if (!(old instanceof HTMLElement || old instanceof SVGElement) || !(fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    if (name === "style") old.style.cssText = value; // the policy forbids the attribute, not the property
    else old.setAttribute(name, value);
  }
  syncChildren(old, [...fresh.childNodes]);
}

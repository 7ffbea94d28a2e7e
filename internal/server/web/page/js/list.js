// A scrolling list with one current row, for mouse and keyboard. Only the rows in view exist.

import { html, show, targeted } from "./dom.js";

/** @import { Attributes, Content } from "./dom.js" */

const spareRows = 6;

/**
 * @template Item
 * @typedef {object} Options
 * @property {(item: Item, index: number, total: number) => {attributes: Attributes, cells: Content}} describe
 * @property {(item: Item, click?: MouseEvent) => void} onSelect
 * @property {(first: number, end: number) => void} [onDraw]
 */

/** @template {{key: string}} Item */
export class List {
  /** @type {Item[]} */
  items = [];
  current = "";
  // The current row is kept in view from when it is chosen until the user scrolls away from it.
  #keepsInView = false;
  // ownScroll is where the list last put itself, which tells the user's scrolling from its own.
  #ownScroll = 0;
  #body = html("div", { class: "rows", role: "none" });
  #options;

  /**
   * @param {HTMLElement} element Its style gives the height of a row as --row.
   * @param {Options<Item>} options
   */
  constructor(element, options) {
    this.element = element;
    this.#options = options;
    element.prepend(this.#body);
    element.addEventListener("scroll", () => this.#onScroll(), { passive: true });
    element.addEventListener("keydown", (event) => this.#onKey(event));
    element.addEventListener("click", (event) => {
      const item = this.items[Number(targeted(event, "data-index"))];
      if (item) options.onSelect(item, event);
    });
    new ResizeObserver(() => this.set(this.items, this.current)).observe(element);
  }

  get rowHeight() {
    return Number.parseFloat(getComputedStyle(this.element).getPropertyValue("--row"));
  }

  get index() {
    return this.items.findIndex((item) => item.key === this.current);
  }

  /**
   * Rows that come or go above the view do not move what is in it.
   * @param {Item[]} items
   * @param {string} current
   */
  set(items, current) {
    const { element, rowHeight } = this;
    this.#noteScroll();
    const anchorWas = this.#keepsInView && this.index >= 0 ? this.index : Math.floor(element.scrollTop / rowHeight);
    const anchorKey = this.items[anchorWas]?.key;
    const anchorIs = items.findIndex((item) => item.key === anchorKey);
    // At the top, new rows should be seen.
    let top = element.scrollTop + (anchorIs >= 0 && element.scrollTop > 0 ? (anchorIs - anchorWas) * rowHeight : 0);
    this.#keepsInView ||= current !== this.current;
    [this.items, this.current] = [items, current];
    this.#body.style.height = `${items.length * rowHeight}px`;
    const { index } = this;
    if (this.#keepsInView && index >= 0) top = Math.min(index * rowHeight, Math.max(top, (index + 1) * rowHeight - element.clientHeight));
    if (top !== element.scrollTop) element.scrollTop = top;
    this.#ownScroll = element.scrollTop;
    this.#draw();
  }

  /** Has the current row brought into view, now or when it is next listed. */
  reveal() {
    this.#noteScroll();
    this.#keepsInView = true;
    this.set(this.items, this.current);
  }

  #noteScroll() {
    const { element, rowHeight, index } = this;
    const furthest = element.scrollHeight - element.clientHeight;
    if (Math.abs(element.scrollTop - Math.min(this.#ownScroll, furthest)) < 1) return;
    this.#ownScroll = element.scrollTop;
    this.#keepsInView = index * rowHeight >= element.scrollTop && (index + 1) * rowHeight <= element.scrollTop + element.clientHeight;
  }

  #onScroll() {
    this.#noteScroll();
    this.#draw();
  }

  #draw() {
    const { element, rowHeight } = this;
    const first = Math.max(0, Math.floor(element.scrollTop / rowHeight) - spareRows);
    const end = Math.min(this.items.length, Math.ceil((element.scrollTop + element.clientHeight) / rowHeight) + spareRows);
    show(this.#body, this.items.slice(first, end).map((item, i) => this.#row(item, first + i, rowHeight)));
    const active = this.#body.querySelector('[aria-selected="true"]');
    if (active) element.setAttribute("aria-activedescendant", active.id);
    else element.removeAttribute("aria-activedescendant");
    this.#options.onDraw?.(first, end);
  }

  /**
   * @param {Item} item
   * @param {number} index
   * @param {number} rowHeight
   */
  #row(item, index, rowHeight) {
    const { attributes, cells } = this.#options.describe(item, index, this.items.length);
    return html("div", {
      ...attributes,
      id: `${this.element.id}-${index}`,
      "data-index": index,
      "aria-selected": String(item.key === this.current),
      style: { ...attributes.style, top: `${index * rowHeight}px` },
    }, cells);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { index, items } = this;
    const page = Math.floor(this.element.clientHeight / this.rowHeight);
    const target = {
      ArrowDown: index + 1, ArrowUp: index - 1, PageDown: index + page, PageUp: index - page, Home: 0, End: items.length - 1,
    }[event.key];
    if (target === undefined || items.length === 0) return;
    event.preventDefault();
    this.#keepsInView = true;
    this.#options.onSelect(items[Math.max(0, Math.min(items.length - 1, target))]);
  }
}

// Draws a lane for each row of the tree, and the notices that pass between the lanes.

import { byId, control, html, show, svg } from "./dom.js";
import { hostStyle } from "./hosts.js";
import { journeysOf } from "./journeys.js";
import { stretchesOf } from "./lanes.js";
import { Scale } from "./scale.js";
import { isAway, showsPast, state } from "./store.js";
import { clock, nameIn, sender } from "./words.js";

/** @import { Journey } from "./journeys.js" */
/** @import { Row } from "./rows.js" */
/** @import { Agent } from "./types.js" */

/** @typedef {Journey & {fromLane?: number, toLane: number}} Arrow */
/** @typedef {{x: number, y: number}} Point */

const margin = 18;
const pixelsPerTick = 110;
const maxArrows = 150;

export class Timeline {
  #element = control("timeline", SVGSVGElement);
  /** @type {Row[]} */
  #rows = [];
  /** @type {Arrow[]} */
  #arrows = [];
  #scale = new Scale([], 0);
  #width = 0;
  #rowHeight = 0;

  /**
   * @param {Row[]} rows
   * @param {Map<string, number>} laneOf
   */
  set(rows, laneOf) {
    this.#rows = rows;
    this.#arrows = journeysOf(state.picture.notices, state.picture.agents).flatMap((journey) => {
      const toLane = laneOf.get(journey.to);
      return toLane === undefined ? [] : { ...journey, toLane, fromLane: laneOf.get(journey.notice.publisher?.conversation ?? "") };
    });
    const agents = rows.flatMap((row) => row.agent ?? []);
    const lastHeard = agents.reduce((last, agent) => Math.max(last, Date.parse(agent.lastSeenAt)), 0);
    const changes = agents.flatMap((agent) => [agent.startedAt, agent.stoppedAt, agent.activitySince, ...(agent.spells ?? []).map((spell) => spell.from)]);
    const events = [lastHeard, ...changes.map((time) => Date.parse(time ?? "")), ...this.#arrows.flatMap((arrow) => [arrow.sent, arrow.arrived])];
    this.#scale = new Scale(events.filter((time) => time > 0 && time < Infinity), state.now);
    this.#element.style.height = `calc(${rows.length} * var(--row))`;
  }

  /** @param {number} time */
  #x(time) {
    return Math.round(margin + this.#scale.share(time) * (this.#width - 2 * margin));
  }

  /** @param {number} lane */
  #y(lane) {
    return (lane + 0.5) * this.#rowHeight;
  }

  /**
   * Draws the lanes from first up to end.
   * @param {number} first
   * @param {number} end
   * @param {number} rowHeight
   */
  draw(first, end, rowHeight) {
    [this.#width, this.#rowHeight] = [this.#element.getBoundingClientRect().width, rowHeight];
    const ticks = [...this.#scale.ticks(Math.max(1, Math.round(this.#width / pixelsPerTick))), Infinity];
    const endLabel = showsPast() || isAway() ? "then" : "now";
    show(byId("ticks"), ticks.map((time) => html("span", { style: { left: `${this.#x(time)}px` } }, time < Infinity ? clock(time) : endLabel)));
    const rules = ticks.map((time) => svg("path", { class: "rule", d: `M${this.#x(time) + 0.5} ${first * rowHeight}V${end * rowHeight}` }));
    show(this.#element,
      svg("g", {}, rules),
      svg("g", { class: "lanes" }, this.#rows.slice(first, end).map((row, i) => row.agent && this.#lane(row.agent, this.#y(first + i)))),
      svg("g", { class: ["arrows", state.notice && "one-chosen"] }, this.#inView(first, end).map((arrow) => this.#arrow(arrow))));
  }

  /**
   * @param {Agent} agent
   * @param {number} y
   */
  #lane(agent, y) {
    const stretches = stretchesOf(agent).map(({ activity, from, until, presumed }) => {
      const [left, right] = [this.#x(from), this.#x(until)];
      // The shortest still gets a sliver.
      return svg("path", { class: ["stretch", activity, presumed && "presumed"], d: `M${left} ${y}H${Math.max(left + 2, right)}` });
    });
    return svg("g", { class: ["lane", agent.state], style: hostStyle(agent.host) }, stretches);
  }

  /**
   * An arrow is drawn if one of its ends is in view. The chosen notice's come last, to lie on top.
   * @param {number} first
   * @param {number} end
   */
  #inView(first, end) {
    /** @type {(lane?: number) => boolean} */
    const seen = (lane = -1) => lane >= first && lane < end;
    /** @type {(arrow: Arrow) => number} */
    const rank = (arrow) => 2 * Number(arrow.notice.id === state.notice) + Number(seen(arrow.toLane));
    return this.#arrows.filter((arrow) => seen(arrow.toLane) || seen(arrow.fromLane))
      .sort((a, b) => rank(b) - rank(a)).slice(0, maxArrows).reverse();
  }

  /** @param {Arrow} arrow */
  #arrow(arrow) {
    const { notice, to, fromLane, sent } = arrow;
    const end = { x: this.#x(arrow.arrived), y: this.#y(arrow.toLane) };
    // A sender without a lane is a diamond just above its recipient's.
    const start = fromLane === undefined ? { x: Math.min(this.#x(sent), end.x - 16), y: end.y - 9 } : { x: this.#x(sent), y: this.#y(fromLane) };
    const { line, head } = arrow.state === "pending" ? waitingPath(start, end) : arrivingPath(start, end);
    return svg("g", { class: ["arrow", arrow.state, notice.id === state.notice && "chosen"], "data-notice": notice.id },
      svg("title", {}, `${sender(notice)} → ${nameIn(notice, to)}: ${notice.text.slice(0, 200)}`),
      svg("path", { class: "reach", d: line }),
      svg("path", { class: "line", d: line }),
      svg("path", { class: "head", d: head }),
      fromLane === undefined
        ? svg("path", { class: "tail", d: `M${start.x} ${start.y - 5}l5 5-5 5-5-5z` })
        : svg("circle", { class: "tail", cx: start.x, cy: start.y, r: 4 }));
  }
}

/**
 * It meets the recipient's lane head-on, at the time of the hook that showed the notice.
 * @type {(start: Point, end: Point) => {line: string, head: string}}
 */
function arrivingPath(start, end) {
  const direction = start.y <= end.y ? 1 : -1;
  const [tip, neck] = [end.y - direction * 3, end.y - direction * 9];
  const alongside = Math.abs(end.y - start.y) < 15;
  const bend = alongside ? end.y - 16 : (start.y + neck) / 2;
  return {
    line: `M${start.x} ${start.y}C${start.x} ${bend} ${end.x} ${bend} ${end.x} ${neck}`,
    head: `M${end.x} ${tip}L${end.x - 3.5} ${neck}h7z`,
  };
}

/**
 * It runs beside the recipient's lane up to the present, and does not meet it.
 * @type {(start: Point, end: Point) => {line: string, head: string}}
 */
function waitingPath(start, end) {
  const y = end.y - 9;
  const radius = Math.min(8, Math.abs(y - start.y), end.x - start.x);
  return {
    line: `M${start.x} ${start.y}V${y - Math.sign(y - start.y) * radius}Q${start.x} ${y} ${start.x + radius} ${y}H${end.x}`,
    head: `M${end.x + 4} ${y}l-6-3.5v7z`,
  };
}

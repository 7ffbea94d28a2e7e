// A question about the selection, which is put to the node again as things change.

/**
 * Has one request under way for a subject, and never gives one subject's answer for another.
 * @template Answer
 */
export class Inquiry {
  /** @type {Answer | undefined} */
  answer;
  /** @type {unknown} The failure of the last request. */
  error;
  #subject = "";
  #turn = 0;
  #busy = false;
  /** @type {(() => Promise<Answer>) | undefined} */
  #next;
  #onAnswer;
  #rest;

  /**
   * @param {() => void} onAnswer
   * @param {number} [rest] The least time between two requests about one subject, in milliseconds.
   */
  constructor(onAnswer, rest = 0) {
    this.#onAnswer = onAnswer;
    this.#rest = rest;
  }

  /**
   * @param {string} subject With "" it only forgets the last answer.
   * @param {() => Promise<Answer>} request
   */
  ask(subject, request) {
    if (subject !== this.#subject) {
      [this.#subject, this.#busy, this.answer, this.error] = [subject, false, undefined, undefined];
      this.#turn++;
    }
    this.#next = subject ? request : undefined;
    if (!this.#busy) this.#run(this.#turn);
  }

  /** @param {number} turn */
  async #run(turn) {
    this.#busy = true;
    while (this.#next) {
      const request = this.#next;
      this.#next = undefined;
      const [result] = await Promise.allSettled([request()]);
      if (turn !== this.#turn) return;
      [this.answer, this.error] = result.status === "fulfilled" ? [result.value, undefined] : [undefined, result.reason];
      this.#onAnswer();
      await new Promise((resolve) => setTimeout(resolve, this.#rest));
      if (turn !== this.#turn) return;
    }
    this.#busy = false;
  }
}

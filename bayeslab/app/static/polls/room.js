// The presenter's room. Its secret stays in this browser's storage, and travels only in a header.

import { remembered, request } from "./parts.js";

const LOOK_EVERY = 700; // Milliseconds, while a question is open.

export class Room {
  constructor(base, onchange) {
    Object.assign(this, { base, onchange, key: `bayeslab room ${base}`, asked: 0, heard: 0 });
    this.kept = remembered(this.key) ?? {};
    addEventListener("storage", ({ key }) => key === this.key && (this.kept = remembered(key) ?? {}));
    this.watch();
  }

  get code() {
    return this.kept.code;
  }

  keep(changes) {
    this.kept = remembered(this.key, { ...this.kept, ...changes });
  }

  forget() {
    this.kept = remembered(this.key, { address: this.kept.address });
    this.view = null;
  }

  async call(name, body) {
    try {
      return await request(`${this.base}/lab-poll/${this.code}/${name}`, { headers: { "Lab-Presenter": this.kept.secret }, body });
    } catch (error) {
      if ([403, 404].includes(error.status)) this.forget();
      throw error;
    }
  }

  /** Whatever answers with the room as it now is. A late reply never replaces a newer one. */
  async update(name = "presenter", body = undefined) {
    const ticket = ++this.asked;
    const view = await (await this.call(name, body)).json();
    if (ticket > this.heard || body) [this.heard, this.view] = [body ? this.asked : ticket, view];
  }

  act(name) {
    return this.update(name, JSON.stringify({ round: this.view.round }));
  }

  /** The lecture's room, or a new one if there is none or it has ended. */
  async open() {
    if (this.code) await this.update().catch((error) => this.code && Promise.reject(error));
    if (this.code) return;
    this.keep(await (await request(`${this.base}/lab-poll/rooms`, { body: "{}" })).json());
    await this.update();
  }

  async watch() {
    if (this.code && (this.lost || (this.view?.state ?? "open") === "open")) {
      this.lost = await this.update().catch((error) => this.code && error.message);
      this.onchange();
    }
    setTimeout(() => this.watch(), this.lost ? 3 * LOOK_EVERY : LOOK_EVERY);
  }

  async download() {
    const href = URL.createObjectURL(await (await this.call("csv")).blob());
    Object.assign(document.createElement("a"), { href, download: `answers-${this.code}.csv` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  async delete() {
    await this.call("delete", "{}");
    this.forget();
  }
}

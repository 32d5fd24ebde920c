// Makes a board follow a hand. One request is in flight at a time and the newest settings go next, so replies come in order.

const PATIENCE = 450; // Milliseconds for which a picture may lag before it is marked as out of date.
const PAUSES = { least: 60, costly: 1000, most: 4000 }; // After a preview is declined.
const LONGEST_ADDRESS = 3500;
const BEHIND = "Out of date: the picture follows when you let go";

/** The same settings always give the same text, so a whole class shares one copy in each cache. */
export function canonical(link) {
  return Object.keys(link).sort().map((key) => `${key}=${encodeURIComponent(link[key])}`).join("&");
}

/** Boards from the server. An uploaded table's are asked for with its `owner`'s secret. */
export function served(address, owner) {
  return async (query, { preview, signal }) => {
    const headers = { ...(preview && { "Lab-Preview": "1" }), ...(owner && { "Lab-Owner": owner }) };
    const posted = owner || query.length > LONGEST_ADDRESS;
    const request = posted ? fetch(address, { method: "POST", body: query, headers, signal }) : fetch(`${address}?${query}`, { headers, signal });
    const reply = await request.catch(() => null);
    if (reply?.ok) return reply.text();
    const { error = "The server cannot be reached.", costly } = (await reply?.json().catch(() => null)) ?? {};
    throw Object.assign(new Error(error), { costly, refused: [400, 422, 500].includes(reply?.status) });
  };
}

const closest = (values, to) => values.reduce((best, each) => (Math.abs(each - to) < Math.abs(best - to) ? each : best));

/** Fires "change" whenever `link` changes. */
export class Live extends EventTarget {
  constructor(board, { link = {}, described = {}, source, only, commit } = {}) {
    super();
    Object.assign(this, { board, link, described, source, only, commit, moved: {}, pause: 0, era: 0 });
    board.live = this;
  }

  can(...keys) {
    return keys.every((key) => !this.only || this.only.includes(key));
  }

  /** The text of the nearest value that a setting can take. One that has no steps is kept to `digits` decimals. */
  snapped(key, value, digits) {
    const { values, step, kind } = this.described[key] ?? {};
    if (values && (kind !== "slider" || this.only)) return closest(values, value);
    return String(Number(step ? (Math.round(value / step) * step).toFixed(10) : value.toFixed(digits)));
  }

  open({ stop } = {}) {
    this.stop = stop;
    return this.set({});
  }

  /** Change the link. A key that is set to null goes back to its default. */
  change(changes) {
    const all = Object.assign({}, ...Object.keys(changes).map((key) => this.described[key]?.implies), changes);
    this.link = Object.fromEntries(Object.entries({ ...this.link, ...all }).filter(([, text]) => text !== null));
    this.board.root.ariaBusy = this.busy = true;
    this.dispatchEvent(new Event("change"));
    if (this.flying && !this.flying.preview) this.flying.abort();
  }

  /** The hand is down, and has brought these settings here. */
  move(changes) {
    if (!this.down) this.board.hold();
    this.down = true;
    Object.assign(this.moved, changes);
    this.change(changes);
    this.follow();
  }

  release() {
    if (!this.down) return;
    const { moved } = this;
    [this.down, this.moved] = [false, {}];
    return this.finish(moved, true);
  }

  /** A change that is no drag. */
  set(changes) {
    this.change(changes);
    return this.finish(changes, false);
  }

  async finish(changes, dragged) {
    this.dragged = dragged;
    if (Object.keys(changes).length) this.commit?.(changes);
    if (this.source) return this.follow();
    this.board.root.ariaBusy = false;
    this.board.settle();
  }

  /** Whether the board for the link should be asked for now. */
  get asking() {
    return !this.down || performance.now() >= (this.notBefore ?? 0);
  }

  async follow() {
    if (!this.source) return;
    const [query, preview, era] = [canonical(this.link), Boolean(this.down), this.era];
    if (query === this.shown) return this.caughtUp();
    this.lag ??= setTimeout(() => this.board.outdated(this.board.notice.textContent || (this.down ? BEHIND : "Working…")), PATIENCE);
    if (this.flying || !this.asking) return;
    this.flying = Object.assign(new AbortController(), { preview });
    const { signal } = this.flying;
    let painted;
    try {
      const json = await this.source(query, { preview, signal, link: this.link });
      this.pause = 0;
      if (era === this.era && (preview || !signal.aborted)) painted = this.show(json, query, Boolean(this.down || this.dragged));
    } catch (error) {
      if (era === this.era && !signal.aborted) this.failed(error, preview);
      if (!preview && !signal.aborted) return this.gaveUp();
    } finally {
      this.flying = null;
    }
    await Promise.all([this.follow(), painted]);
  }

  show(json, query, follows) {
    this.shown = query;
    this.upToDate();
    return this.board.show(json, { stop: this.stop, follows });
  }

  failed(error, preview) {
    if (error.refused || !preview) this.board.outdated(error.message);
    else if (error.costly) this.board.outdated(BEHIND);
    if (!preview) return;
    this.pause = Math.min(PAUSES.most, error.refused ? 3 * PAUSES.least : Math.max(2 * this.pause, error.costly ? PAUSES.costly : PAUSES.least));
    const wait = this.pause * (1 + Math.random() / 2); // So that a class does not come back all at once.
    this.notBefore = performance.now() + wait;
    setTimeout(() => this.down && this.follow(), wait + 5);
  }

  gaveUp() {
    clearTimeout(this.lag);
    this.lag = null;
    this.board.root.ariaBusy = false;
    this.board.settle();
  }

  upToDate() {
    clearTimeout(this.lag);
    this.lag = null;
    this.board.outdated("");
  }

  caughtUp() {
    this.upToDate();
    if (!this.down) return this.confirm();
  }

  /** The board shows all that the hand did, so the charts can drop their own version of it. */
  async confirm() {
    const { link } = this;
    await this.board.painting;
    if (this.down || link !== this.link) return;
    this.board.root.ariaBusy = this.busy = false;
    this.board.charts.forEach((chart) => chart.touch.confirm());
    this.board.settle();
  }
}

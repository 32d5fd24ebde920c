// What does not fit in a link is kept in this tab's own storage: a table, and long lists of drawn points.
// It outlives a reload and the server's session, and goes when the tab is closed.

const ROOM_FOR_POINTS = 800_000; // Characters. Earlier lists stay too, for Back, while they fit.

function read(key) {
  try {
    return JSON.parse(sessionStorage.getItem(`bayeslab ${key}`));
  } catch {
    return null; // A browser can be set to refuse all storage.
  }
}

/** Stores the first of these values that there is room for, and returns its place among them, or −1. */
function write(key, ...values) {
  return values.findIndex((value) => {
    try {
      sessionStorage.setItem(`bayeslab ${key}`, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  });
}

export function keepPoints(name, text) {
  const lists = (read("points") ?? []).filter(([other]) => other !== name);
  let room = ROOM_FOR_POINTS;
  const newest = [[name, text], ...lists].filter(([, each]) => (room -= each.length) > 0);
  return write("points", newest, newest.slice(0, 1)) >= 0;
}

/** A table that does not fit leaves its name, so that its loss can be told, and no older table comes back. */
export const keepTable = (table) => write("table", table, { name: table.name }) === 0;

export const keptPoints = (name) => read("points")?.find(([each]) => each === name)?.[1] ?? null;
export const keptTable = () => read("table");

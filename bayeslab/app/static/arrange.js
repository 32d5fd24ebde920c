// Where the panels of a board go, and how tall they are.

const LETTERS = "abcdefghijkl";

function scroller({ parentElement: parent }) {
  if (!parent) return document.scrollingElement;
  return parent.scrollHeight > parent.clientHeight && /auto|scroll/.test(getComputedStyle(parent).overflowY) ? parent : scroller(parent);
}

/** The height that the board's rows may take, once all else on it has its own. */
function roomFor({ root, caption, theme, options }) {
  if (options.fill) return root.parentElement.clientHeight - root.offsetHeight;
  const scrolled = scroller(root).scrollTop;
  return innerHeight - caption.getBoundingClientRect().bottom - scrolled - (options.formulas ? 5.8 : 1.5) * theme.size;
}

/** Give the rows whatever height keeps the charts and their caption in view. On a phone, panels stand in one column. */
export function arrange(board) {
  const { root, grid, cells, theme, options, spec } = board;
  const lines = (spec.grid || LETTERS.slice(0, cells.length)).split("/");
  const [rows, width] = [spec.rows, root.clientWidth];
  board.narrow = width < (options.fill ? 480 : 640);
  root.classList.toggle("lab-narrow", board.narrow);
  cells.forEach((cell, i) => {
    const share = rows[lines.findIndex((line) => line.includes(LETTERS[i]))];
    Object.assign(cell.root.style, { gridArea: board.narrow ? "" : LETTERS[i], order: 2 * i });
    cell.root.style.setProperty("--height", `${cell.square ? Math.min(width - 10, 400) : share < 0.35 ? 110 : share < 0.6 ? 180 : 260}px`);
  });
  const { style } = grid;
  style.cssText = "";
  if (board.narrow || !cells.length) return;
  style.gridTemplateAreas = lines.map((line) => `"${[...line].join(" ")}"`).join(" ");
  style.gridTemplateColumns = `repeat(${lines[0].length}, minmax(0, 1fr))`;
  const heights = (unit) => rows.map((share) => (share ? `${Math.floor(share * unit)}px` : "auto")).join(" ");
  style.gridTemplateRows = heights(0);
  // A square chart cannot use more height than it has width.
  const limits = cells.map((cell, i) => {
    const share = rows.reduce((sum, each, row) => sum + each * lines[row].includes(LETTERS[i]), 0);
    return cell.square ? (cell.root.clientWidth + 4 * theme.size) / share : 48 * theme.size;
  });
  const total = rows.reduce((sum, share) => sum + share, 0) || 1;
  const least = (options.fill ? 13 : 26) * theme.size;
  style.gridTemplateRows = heights(Math.min(Math.max(roomFor(board) / total, least), ...limits));
}

/** Charts that stand side by side start at the same height, however their legends wrap. */
export function alignLegends(charts) {
  for (const { legend } of charts) legend.style.minHeight = "";
  const places = charts.map(({ root, legend, square }) => ({ row: `${root.offsetTop} ${root.offsetHeight}`, height: legend.offsetHeight, square }));
  charts.forEach(({ legend }, i) => {
    const beside = places.filter(({ row, square }) => row === places[i].row && (square || !places[i].square));
    legend.style.minHeight = `${Math.max(...beside.map(({ height }) => height))}px`;
  });
}

/** In one column, the caption stands right under the chart that is touched, which does not move as it comes. */
export function captionUnder({ root }, chart) {
  const [top, page, was] = [() => chart.root.getBoundingClientRect().top, scroller(root), root.style.getPropertyValue("--under")];
  const before = top();
  root.style.setProperty("--under", 2 * chart.index + 1);
  const to = page.scrollTop + top() - before;
  if (to < 0) root.style.setProperty("--under", was); // So near the top it is in view where it is.
  else page.scrollTop = to;
}

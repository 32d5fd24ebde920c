// Plotly's marker symbols, as paths for a canvas or a legend. Each has the radius r.

const polygon = (corners) => `M${corners.join("L")}Z`;
const regular = (count, ...radii) =>
  polygon(Array.from({ length: count }, (_, i) => [Math.sin, (a) => -Math.cos(a)].map((f) => radii[i % radii.length] * f((2 * Math.PI * i) / count))));
const turned = (corners, degrees) => {
  const [cos, sin] = [Math.cos, Math.sin].map((f) => f((degrees * Math.PI) / 180));
  return corners.map(([x, y]) => [x * cos - y * sin, x * sin + y * cos]);
};
const triangle = (degrees) => (r) => polygon(turned([[-1.15 * r, r / 2], [1.15 * r, r / 2], [0, -r]], degrees));
const cross = (degrees) => (r) => polygon([0, 90, 180, 270].flatMap((arm) => turned([[-0.4 * r, -1.2 * r], [0.4 * r, -1.2 * r], [0.4 * r, -0.4 * r]], arm + degrees)));

const SHAPES = {
  circle: (r) => `M${r},0A${r},${r} 0 1,1 ${-r},0A${r},${r} 0 1,1 ${r},0Z`,
  square: (r) => `M${r},${r}H${-r}V${-r}H${r}Z`,
  diamond: (r) => regular(4, 1.3 * r),
  pentagon: (r) => regular(5, r),
  hexagon: (r) => regular(6, r),
  star: (r) => regular(10, 1.4 * r, 0.535 * r),
  cross: cross(0),
  x: cross(45),
  "triangle-up": triangle(0),
  "triangle-right": triangle(90),
  "triangle-down": triangle(180),
  "triangle-left": triangle(270),
  "x-thin": (r) => `M${r},${r}L${-r},${-r}M${r},${-r}L${-r},${r}`,
  "cross-thin": (r) => `M0,${1.4 * r}V${-1.4 * r}M${1.4 * r},0H${-1.4 * r}`,
  "line-ns": (r) => `M0,${1.4 * r}V${-1.4 * r}`,
  "line-ew": (r) => `M${1.4 * r},0H${-1.4 * r}`,
};

export const outline = (symbol, r) => (SHAPES[symbol.replace(/-open$/, "")] ?? SHAPES.circle)(r);
export const hollow = (symbol) => /open$|thin|^line/.test(symbol);

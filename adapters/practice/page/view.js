// Which part of the map is on screen: the wheel zooms, and dragging the ground pans.

import { game } from "./game.js";
import { sheetOf } from "./shapes.js";

const MARGIN = 30;
const MOST_ZOOM = 4;

const map = document.getElementById("map");
const board = document.getElementById("board");
let zoom = 1;
let centre = { x: 0, y: 0 };
let grip;

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** Where a pointer event is, in scene pixels. */
export function pointOf({ clientX, clientY }) {
  return new DOMPoint(clientX, clientY).matrixTransform(board.getScreenCTM().inverse());
}

function frame() {
  if (!game.scene) return;
  const sheet = sheetOf(game.scene);
  const [width, height] = [sheet.width / zoom, sheet.height / zoom];
  const x = clamp(centre.x - width / 2, sheet.x, sheet.x + sheet.width - width);
  const y = clamp(centre.y - height / 2, sheet.y, sheet.y + sheet.height - height);
  centre = { x: x + width / 2, y: y + height / 2 };
  const box = [x - MARGIN, y - MARGIN, width + 2 * MARGIN, height + 2 * MARGIN];
  for (const layer of map.children) layer.setAttribute("viewBox", box.join(" "));
}

/** Pan until this point of the scene is under the pointer. */
function hold(point, event) {
  const now = pointOf(event);
  centre = { x: centre.x + point.x - now.x, y: centre.y + point.y - now.y };
  frame();
}

map.addEventListener("wheel", (event) => {
  event.preventDefault();
  const point = pointOf(event);
  zoom = clamp(zoom * Math.exp(-event.deltaY / 500), 1, MOST_ZOOM);
  frame();
  hold(point, event);
});
map.addEventListener("pointerdown", (event) => {
  if (!event.target.closest(".token")) grip = pointOf(event);
});
addEventListener("pointermove", (event) => grip && hold(grip, event));
addEventListener("pointerup", () => (grip = null));
game.on(["world", "Scene"], frame);

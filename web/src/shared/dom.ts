// Builds elements. Text goes in as text nodes and never as markup.

export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

export const control = (id: string) => byId(id) as HTMLInputElement;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Node | string | false | null)[]
) {
  const made = document.createElement(tag);
  made.className = className;
  for (const child of children) if (child) made.append(child);
  return made;
}

/** Replaces an element's children, however many there are. */
export function refill(parent: Element, children: Node[]) {
  const fragment = document.createDocumentFragment();
  for (const child of children) fragment.append(child);
  parent.replaceChildren(fragment);
}

export function button(className: string, text: string, onClick: () => void) {
  const made = element("button", className, text);
  made.addEventListener("click", onClick);
  return made;
}

/** Gives a canvas as many pixels as it takes on the screen. */
export function fitCanvas(canvas: HTMLCanvasElement) {
  const width = Math.round(canvas.clientWidth * devicePixelRatio);
  const height = Math.round(canvas.clientHeight * devicePixelRatio);
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
}

/** A canvas's context, clearedContext and without a transform. */
export function clearedContext(canvas: HTMLCanvasElement) {
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.resetTransform();
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.lineCap = "round";
  context.lineJoin = "round";
  return context;
}

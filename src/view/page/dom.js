// Finding and making elements. Text only ever goes in as text, so no name can become markup.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 * @returns {T}
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`the page lacks #${id}`);
  return /** @type {T} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} color */
export function swatch(color) {
  const made = make("span", { className: "swatch" });
  made.style.background = color;
  return made;
}

/** @param {string} name A colour of the style sheet, such as `accent`. */
export function theme(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * Clears a canvas, and makes it count in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function blank(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "10px system-ui, sans-serif";
  return { pen, width, height };
}

/**
 * Chooses another option of a menu, going round at its ends.
 * @param {HTMLSelectElement} menu
 */
export function cycle(menu) {
  menu.selectedIndex = (menu.selectedIndex + 1) % menu.length;
  menu.dispatchEvent(new Event("input", { bubbles: true }));
}

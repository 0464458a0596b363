// Builds elements. Strings only ever become text nodes, so no key can turn into markup.

const SVG = "http://www.w3.org/2000/svg";
const HANDLERS = ["onclick", "onchange"];

/**
 * Makes an element from "tag.class.class", an optional object of attributes, and children. Lists
 * are flattened, and null, undefined and false are left out.
 */
export function h(name, ...content) {
  const [tag, ...classes] = name.split(".");
  return fill(document.createElement(tag), classes, content);
}

export function svg(name, ...content) {
  const [tag, ...classes] = name.split(".");
  return fill(document.createElementNS(SVG, tag), classes, content);
}

function fill(element, classes, content) {
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes).filter(([, value]) => isGiven(value))) {
    if (name.startsWith("on")) {
      element[name] = value;
    } else if (name === "style") {
      // The Content-Security-Policy forbids the attribute, and allows the property.
      element.style.cssText = value;
    } else {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  element.classList.add(...classes);
  element.append(...content.flat(Infinity).filter(isGiven));
  return element;
}

function isGiven(value) {
  return value !== null && value !== undefined && value !== false;
}

/** Replaces an element's children. */
export function show(element, ...content) {
  element.replaceChildren(...h("div", content).childNodes);
}

/**
 * Changes an element's children to look like the given ones, keeping the nodes that it can, so that
 * a refresh disturbs no focus, selection or click. A node with a `data-id` never becomes another.
 */
export function redraw(element, ...content) {
  matchChildren(element, h("div", content));
}

function matchChildren(parent, model) {
  const wanted = [...model.childNodes];
  wanted.forEach((node, at) => {
    const twin = [...parent.childNodes].slice(at).find((old) => isSameThing(old, node));
    if (twin) {
      while (parent.childNodes[at] !== twin) {
        parent.childNodes[at].remove();
      }
      matchNode(twin, node);
    } else {
      parent.insertBefore(node, parent.childNodes[at] ?? null);
    }
  });
  [...parent.childNodes].slice(wanted.length).forEach((node) => node.remove());
}

function isSameThing(one, other) {
  return (
    one.nodeName === other.nodeName &&
    one.classList?.[0] === other.classList?.[0] &&
    one.dataset?.id === other.dataset?.id
  );
}

function matchNode(node, model) {
  if (node instanceof Text) {
    if (node.data !== model.data) {
      node.data = model.data;
    }
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...model.getAttributeNames()])) {
    if (name === "style") {
      node.style.cssText = model.style.cssText;
    } else if (!model.hasAttribute(name)) {
      node.removeAttribute(name);
    } else if (node.getAttribute(name) !== model.getAttribute(name)) {
      node.setAttribute(name, model.getAttribute(name));
    }
  }
  HANDLERS.forEach((name) => (node[name] = model[name]));
  matchChildren(node, model);
}

// The shop's own code. The server puts the bundle's other modules before it.
function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const links = (prefix, count) => Array.from({length: count}, (_, i) => h("li", {}, h("a", {href: `/${prefix}/${i}`}, `${prefix} ${i}`)));

const card = product => h("article", {class: `product style${product.id % 100}`},
  h("img", {src: product.image, alt: product.name, width: 160, height: 120}),
  h("h3", {}, h("a", {href: `/product/${product.id}`}, product.name)),
  h("p", {class: "summary"}, product.summary),
  h("p", {class: "price"}, `$${(product.cents / 100).toFixed(2)}`),
  h("button", {type: "button"}, "Add to basket"));

async function start() {
  const list = h("main", {}, h("p", {class: "loading"}, "Loading…"));
  document.getElementById("app").replaceChildren(
    h("header", {}, h("img", {src: "/images/logo.png", alt: "Shop"}), h("ul", {}, ...links("department", 12))),
    list,
    h("footer", {}, h("ul", {}, ...links("help", 20))));
  const response = await fetch("/api" + location.pathname);
  const {products} = await response.json();
  list.replaceChildren(...products.map(card));
}

start();

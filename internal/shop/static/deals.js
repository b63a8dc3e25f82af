const grid = document.getElementById("deals");
const more = document.getElementById("more");
let page = 0;

function element(tag, properties, ...children) {
  const e = Object.assign(document.createElement(tag), properties);
  e.append(...children);
  return e;
}

async function load() {
  more.disabled = true;
  const answer = await (await fetch("/api/deals?page=" + ++page)).json();
  for (const deal of answer.deals) {
    grid.append(element("article", {className: "product"},
      element("img", {src: deal.image, alt: "", width: 160, height: 120}),
      element("h3", {}, element("a", {href: deal.url, title: deal.name}, deal.name)),
      element("p", {className: "price"}, deal.price)));
  }
  more.hidden = more.disabled = false;
  if (!answer.more) more.remove();
}

more.addEventListener("click", load);
load();

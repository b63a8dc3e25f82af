// Acts on an element as a reader would. It returns "" once done, "unusable" for an
// element that a reader could not use just now, and otherwise what is wrong.
function (action, text) {
  const shown = this.isConnected && this.getClientRects().length > 0 && getComputedStyle(this).visibility !== "hidden";
  if (!shown || this.matches(":disabled")) return "unusable";
  const fire = (Kind, type) => this.dispatchEvent(new Kind(type, {bubbles: true, cancelable: true, composed: true, view: window}));
  const changed = () => ["input", "change"].forEach(type => fire(Event, type));

  switch (action) {
  case "click":
    fire(PointerEvent, "pointerdown");
    if (fire(MouseEvent, "mousedown")) this.focus({preventScroll: true});
    fire(PointerEvent, "pointerup");
    fire(MouseEvent, "mouseup");
    fire(MouseEvent, "click");
    break;
  case "press":
    this.focus();
    break;
  case "fill": // leaves the field ready to be typed over, or "filled" if it takes no typing
    if (!this.matches(":read-write")) return "it is not a field that takes text";
    this.focus();
    if (/date|time|month|week/.test(this.type)) {
      // Through the prototype, since React ignores a change that it saw being made.
      Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(this, text);
      changed();
      return this.value === text ? "filled" : "the value is not in the form that a field of type " + this.type + " takes";
    }
    if (this.select) this.select();
    else getSelection().selectAllChildren(this);
    break;
  case "select": {
    if (!this.options) return "it is not a select element; click it, and then the option";
    const options = [...this.options];
    const option = options.find(o => o.value === text) ?? options.find(o => o.label.trim() === text);
    if (!option) return "it has no such option, only " + options.slice(0, 20).map(o => JSON.stringify(o.label)).join(", ");
    option.selected = true;
    changed();
    break;
  }
  }
  return "";
}

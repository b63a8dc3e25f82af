// Writes scales.txt and relative.txt from the Unicode CLDR data in Node.js.
const fs = require("fs");
const header = (what) => `# ${what}\n# Written by words.js from Unicode CLDR ${process.versions.cldr} (Unicode License v3).\n`;
const add = (map, key, value) => map.set(key, (map.get(key) ?? new Set()).add(value));
const counts = [1, 1.5, 2, 3, 5, 11, 21, 100];

function languages() {
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const two = letters.flatMap((a) => letters.map((b) => a + b));
  return [...new Set(Intl.NumberFormat.supportedLocalesOf([...two, "fil", "yue", "kok", "zh-Hant", "sr-Latn", "pt-PT", "en-IN", "es-MX"]))];
}

// scaleWords returns a language's words for large numbers, each with its power of ten.
function scaleWords(lang) {
  const words = new Set();
  for (const compactDisplay of ["short", "long"]) {
    const format = new Intl.NumberFormat(lang, { notation: "compact", compactDisplay, numberingSystem: "latn" });
    for (let power = 3; power <= 12; power++) {
      for (const count of counts) {
        const parts = format.formatToParts(count * 10 ** power);
        const texts = (type) => parts.filter((part) => part.type == type).map((part) => part.value);
        const shown = Number(texts("integer").join("") + "." + texts("fraction").join(""));
        const word = texts("compact").join(" ").replace(/[.\u200e\u200f]+$/u, "").toLowerCase();
        const scale = Math.round(Math.log10((count * 10 ** power) / shown));
        if (/^[\p{L}\p{M}]+$/u.test(word) && Number.isFinite(scale)) words.add(word + ":" + scale);
      }
    }
  }
  return [...words];
}

const scales = languages()
  .map((lang) => [lang.toLowerCase(), scaleWords(lang).join(" ")])
  .filter(([lang, words]) => words && (lang == "en" || words != "k:3 m:6 g:9 t:12"));
fs.writeFileSync("scales.txt", header("Each language's words for large numbers, with their powers of ten.") + scales.map((line) => line.join(" ") + "\n").join(""));

const meanings = new Map(); // by phrase
for (const lang of "en de fr es it pt nl da nb sv fi pl cs ro tr ru zh ja ko".split(" ")) {
  for (const style of ["long", "short", "narrow"]) {
    for (const unit of ["second", "minute", "hour", "day", "week", "month", "year"]) {
      const counted = new Intl.RelativeTimeFormat(lang, { style });
      for (const count of counts.flatMap((n) => [n, -n])) {
        const phrase = counted.format(count, unit).toLowerCase().replace(/\d+([.,]\d+)?/, "#");
        if (!/^[-+−]/.test(phrase)) add(meanings, phrase, `${unit} ${Math.sign(count)}`);
      }
    }
  }
  const named = new Intl.RelativeTimeFormat(lang, { numeric: "auto" });
  for (const days of [-2, -1, 0, 1, 2]) {
    const phrase = named.format(days, "day").toLowerCase();
    if (!/\d/.test(phrase)) add(meanings, phrase, `day ${days}`);
  }
}
const phrases = new Map(); // by meaning
for (const [phrase, all] of meanings) {
  if (all.size == 1) add(phrases, [...all][0], phrase);
}
fs.writeFileSync("relative.txt", header("A unit, a count of it, and the phrases for that; a # in one multiplies the count.") +
  [...phrases].map(([meaning, all]) => `${meaning} ${[...all].join("|")}\n`).join(""));

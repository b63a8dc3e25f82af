// Does the job with Playwright: one context, so that the tabs share a cache, and
// tabs that are used again and wait for nothing but the selector.
//
//	node playwright.js BROWSER TABS images|no-images
import {readFileSync, writeFileSync} from "node:fs";
import {chromium} from "playwright-core";

const [executablePath, tabs, images] = process.argv.slice(2);
const job = JSON.parse(readFileSync("job.json", "utf8"));
const rows = [["url", ...job.Fields.map(field => field.Name)]];

// Blocking images with page.route would turn off the browser's cache.
const args = images === "no-images" ? ["--blink-settings=imagesEnabled=false"] : [];
const browser = await chromium.launch({executablePath, args});
const context = await browser.newContext();

async function work() {
  const page = await context.newPage();
  for (let url; url = job.Seeds.shift();) {
    await page.goto(url, {waitUntil: "commit"});
    await page.locator(job.Each.CSS).first().waitFor({state: "attached"});
    rows.push(...await page.locator(job.Each.CSS).evaluateAll(
      (items, fields) => items.map(item => [location.href, ...fields.map(field => item.querySelector(field.CSS).textContent)]),
      job.Fields));
  }
}

await Promise.all(Array.from({length: Number(tabs)}, work));
await browser.close();
const quote = cell => `"${cell.replaceAll('"', '""')}"`;
writeFileSync("out.csv", rows.map(row => row.map(quote).join(",") + "\n").join(""));

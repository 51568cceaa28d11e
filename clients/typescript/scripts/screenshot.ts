// Plays the arena for a few seconds and photographs it: `npm run screenshot`.
import { join } from "node:path";
import { arenaProgram, startArena, startChromium } from "../test/support/arena.js";
import { REPOSITORY } from "../test/support/rust.js";

const arena = await startArena(arenaProgram());
const browser = await startChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  await page.goto(`${arena.url}?name=Ada&team=Tide`);
  await page.locator("#feed li").nth(6).waitFor();
  await page.locator("#chat li").nth(2).waitFor({ timeout: 90_000 });
  await page.fill("#words", "Pushing east, follow me.");
  await page.press("#words", "Enter");
  await page.click("#stall");
  await page.locator("#notice", { hasText: /Stalled for [2-9]/ }).waitFor();
  await page.click("#stall");
  await page.mouse.move(790, 300);
  await page.mouse.down();
  await page.locator("#notice", { hasText: "EventsLost" }).waitFor();
  await page.waitForTimeout(2500);
  await page.screenshot({ path: process.argv[2] ?? join(REPOSITORY, "docs/arena.png") });
} finally {
  await browser.close();
  await arena.stop();
}

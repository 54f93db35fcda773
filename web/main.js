// Starts the page. The server holds the document; the page only shows it and sends commands.

import { startBars } from "./bars.js";
import { report } from "./dialogs.js";
import { listenForFiles, offerRecovery } from "./files.js";
import { onKey } from "./keys.js";
import { connect, request } from "./link.js";
import { parseRegion } from "./numbers.js";
import { startPanel } from "./panel/panel.js";
import { camera } from "./plane/camera.js";
import { startHover } from "./plane/hover.js";
import { startPointer } from "./plane/pointer.js";
import { fit, resendView, showFrame, startStage } from "./plane/stage.js";
import { choices, choose, server, status } from "./state.js";

const STORAGE_KEY = location.pathname;
let hasStarted = false;

async function greet() {
  resendView();
  const { result } = await request("facts");
  Object.assign(server, { file: result.file, largestUpload: result.largestUpload });
  if (hasStarted) return;
  hasStarted = true;
  const stored = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "null");
  choose(stored?.choices ?? { follows: result.follows, tool: status.bounds ? "pan" : "draw" });
  if (stored) camera.restore(stored.camera);
  else if (result.region) camera.show(parseRegion(result.region), 1);
  else fit();
  startStage();
  if (result.recovery !== null) await offerRecovery(result.recovery);
}

// Every failed request ends here, as a notice.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  report(event.reason);
});
// A field sends what was typed when it loses the focus.
addEventListener("beforeunload", () => document.getElementById("plane")?.focus());
addEventListener("pagehide", () => {
  if (hasStarted) sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ choices, camera: camera.store() }));
});

let isGreeted = false;
startPointer();
startHover();
startBars();
startPanel();
listenForFiles();
document.onkeydown = onKey;
connect(
  () => (isGreeted = false),
  (frame, bytes) => {
    showFrame(frame, bytes);
    // The first frame says where the pattern is, which the first view needs.
    if (!isGreeted) greet();
    isGreeted = true;
  },
);

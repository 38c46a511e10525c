// The script that Deno runs for a V8 worker.

import { Engine } from "./engine.js";
import { runWorker } from "./serve.js";

runWorker(Engine);

// What the server sends for a bar and for the funnel. See replay_routes.py.

interface SourcePlace {
  path: string;
  line: number;
  column: number;
  source: string;
}

interface TracedCondition extends SourcePlace {
  result: boolean;
  /** Each part's source, and its value as text. */
  values: [string, string][];
  /** It turned the bar away. */
  blocks: boolean;
}

interface EventOutcome {
  event: string;
  outcome: "emitted" | "suppressed" | "warmup" | "not_reached" | "failed";
  oncePer: string[] | null;
  conditions: TracedCondition[];
}

interface BarExplanation {
  revision: number;
  barTime: number;
  events: EventOutcome[];
  conditions: TracedCondition[];
  conditionsTotal: number;
  logs: string[];
  notes: string[];
}

interface EventFunnel {
  event: string;
  emitted: number;
  suppressed: number;
  steps: (SourcePlace & { needs: boolean; reached: number; passed: number })[];
  near_misses: { bar_time: number; source: string }[];
}

interface Funnel {
  revision: number;
  bars: number;
  events: EventFunnel[];
  notes: string[];
}

/** A remark that the editor shows at a line of the saved text. */
interface LineNote extends SourcePlace {
  text: string;
  tone: "passed" | "blocked";
}

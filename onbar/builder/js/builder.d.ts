// What the builder's server sends, beyond the scenes of the chart.

type ParamValue = string | number | boolean;

interface Param {
  id: string;
  type: "number" | "integer" | "boolean" | "string" | "enum" | "source" | "color" | "time";
  default: ParamValue;
  description: string | null;
  min: number | null;
  max: number | null;
  options: (string | number)[] | null;
}

interface PreviewScene extends RunScene {
  revision: number;
  /** Null where the draft is too broken to tell. */
  params: Param[] | null;
  chosenParams: Record<string, ParamValue>;
}

/** Each side's lines; null where that side deleted the file. */
interface Conflict {
  line: number;
  ours: string | null;
  theirs: string | null;
}

/** "both" puts the two sides into the text, between git's markers. */
type Resolution = "ours" | "theirs" | "both";

interface DeclaredName {
  name: string;
  kind: string;
  signature: string;
  doc: string;
  isBuiltIn: boolean;
}

interface Draft {
  /** Stands for the store, the tenant and the flow. */
  key: string;
  revision: number;
  files: Record<string, string>;
}

interface DataFileOffer {
  /** The data options that the field starts with. */
  options: string;
  mostBytes: number;
}

interface BuilderScene {
  zone: string | null;
  starter: string;
  publish: boolean;
  /** Given only by a server on which the user may switch flows. */
  flow?: string | null;
  dataFile?: DataFileOffer;
}

interface Status {
  title: string | null;
  flow: string;
  market: string;
  /** Descriptions, by name. */
  markets: Record<string, string>;
  calculating: boolean;
}

type ChatEntry = { id: number } & (
  | { kind: "user" | "assistant" | "error" | "note"; text: string }
  | { kind: "step"; tool: string; status: "running" | "ok" | "failed"; result: string }
  | { kind: "files"; revision: number; paths: string[] }
  | { kind: "proposal"; indicator: string; version: number; reason: string; status: "pending" | "approved" | "declined" }
);

interface ChatScene {
  model: string | null;
  /** Why the chat cannot be used, and what to do about it. */
  setup: string | null;
  busy: boolean;
  entries: ChatEntry[];
}

/** An answer holds only the parts that changed. */
interface Parts {
  status?: Status;
  chat?: ChatScene;
  draft?: Draft;
  market?: MarketScene;
  /** Comes with the market: where the user last looked. */
  viewport?: TimeRange | null;
  state?: StateScene;
  run?: PreviewScene;
}

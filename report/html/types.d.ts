// The data that report/html/*.cpp hands to the scripts in report/assets, for `tsc -p jsconfig.json`.

declare const Plot: any;
declare const d3: any;

type Maybe = number | null;
type Box = { left: number; right: number; top: number; bottom: number };

/** A cell with a `value` sorts by it. `key` tells a button from the others of its table, where its text does not. */
type Cell = { text: string; value?: Maybe; title?: string; key?: string; choose?: () => void };
type Card = { title: string; value: string; detail: string };
type LegendEntry = { label: string; fill: string; symbol?: object };
type PlainTable = { title: string; columns: string[]; rows: Cell[][] };

type AccuracyPoint = Record<"suite" | "model" | "case" | "reference" | "target", string> & Record<"measured_s" | "predicted_s", number>;

type HeatAxis = { key: string; values: number[] };
type HeatSpot = [value: Maybe, text: string, is_ruled_out: boolean, settings: number[]];
/** With a layer for each figure. */
type HeatMap = { device: string; x: HeatAxis; y: HeatAxis; layers: { best: Maybe; spots: HeatSpot[] }[] };
type SweepData = { keys: string[]; figures: string[]; ranked_figure: number; cell_note: string; maps: HeatMap[]; tables: PlainTable[]; notes: string[] };

/** An index of the report's sentences. */
type Sentence = number;

/** A kernel on a GPU, or why it has no time. `launch_s` and the demands, by resource, are of one launch. */
type PackedOutcome =
  | Sentence
  | [
      time_s: number,
      low_s: Maybe,
      high_s: Maybe,
      speedup: Maybe,
      launch_s: number,
      bound: number,
      checked: Sentence,
      assumed: Sentence[],
      demands_s: number[],
      roofline: [intensity: number, flops: number] | null,
      quadrant: [type: Sentence, is_matrix: number, intensity: number, peak_ops: number, adjusted_ops: number, reached_ops: number] | null
    ];

type TuningStep = Record<"how" | "evidence" | "code", Sentence> & { step: string; speedup: string; changes_results: boolean; needs_next: boolean };
type Chain = { bottleneck: Sentence; no_step: Sentence; speedup: string; steps: TuningStep[]; undecided: { step: string; counters: Sentence }[] };
type Risk = { kernel: Maybe; severity: string; kind: string; text: Sentence };

type Descriptor = { label: string; family: string; tags: string[]; is_approximation: boolean; origins: [origin: string, source: string][] };

/** `energy_j` is that of the kernels, and `rest_s` the time of those that are not listed. */
type Gpu = Descriptor &
  Record<"time_s" | "time_low_s" | "time_high_s" | "speedup" | "energy_j" | "run_energy_j" | "cost" | "rest_s" | "regridded_time_s", Maybe> &
  Record<"wall_time_s" | "wall_time_low_s" | "wall_time_high_s" | "wall_speedup", Maybe> &
  Record<"device" | "vendor" | "other_names" | "excluded" | "checked" | "cost_text", string> & {
    index: number;
    is_reference: boolean;
    is_recommended: boolean;
    bound: string | null;
    failure: string | null;
    warnings: string[];
    critical_path: Record<string, number> | null;
    links: { kind: string; node_gpus: number; link_bytes: number; network_bytes: number };
    bandwidth: number;
    peak_bandwidth: number;
    roofs: { label: string; flops: number }[];
    kernels: PackedOutcome[];
    tuned_kernels: number;
    chains: Record<number, Chain | undefined>;
    risks: Risk[];
  };

/** `time_s` is as measured, of all launches; `reference` is one launch as the model explains it. */
type KernelInfo = Record<"name" | "label" | "grid" | "operation" | "library", string> & {
  index: number;
  launches: number;
  time_s: Maybe;
  reference: { launch: number; demands: number[] } | null;
};

/** GPUs come fastest first and kernels longest first. */
type ReportData = {
  reference: { name: string; core_hz: Maybe; time_s: Maybe; wall_time_s: Maybe } | null;
  profiled: Descriptor | null;
  basis: string[];
  cards: Card[];
  /** The table of `compare`, with its assumptions for a title. */
  purchase: PlainTable | null;
  purchase_notes: string[];
  cost_scale: { runs: number; title: string };
  /** Against time, as specs. */
  fronts: Record<"energy" | "cost", string[]>;
  communicates: boolean;
  resources: { id: string; label: string }[];
  origin_titles: string[];
  sentences: string[];
  devices: Gpu[];
  kernels: KernelInfo[];
  rest: { kernels: number; launches: number; time_s: Maybe };
};

type View = {
  report: ReportData;
  /** The GPUs that pass the filter; of those, the ones with a time, and the ones that get a row in a chart. */
  matching: Gpu[];
  timed: Gpu[];
  rows: Gpu[];
  gpu: Gpu;
  kernel: KernelInfo;
  choose: (choice: { gpu?: number; kernel?: number }) => void;
};

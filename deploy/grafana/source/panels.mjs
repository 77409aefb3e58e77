// The parts that dashboards are made of.
/** @import { Dashboard, Panel, Variable } from "./types" */

const datasource = { type: "prometheus", uid: "${datasource}" };
const noValue = "No data";
const ROW_WIDTH = 24;

const STATE_COLORS = {
  allocated: "blue",
  mixed: "light-blue",
  idle: "green",
  planned: "super-light-green",
  reserved: "purple",
  powered_down: "gray",
  stranded: "orange",
  unavailable: "red",
};

/**
 * A present value. An instant query, or the last value before an outage would stay on show.
 * @param {string} title
 * @param {string} expr
 * @param {{unit?: string, description?: string}} [style]
 * @returns {Panel}
 */
export function stat(title, expr, { unit = "none", description } = {}) {
  return {
    type: "stat",
    title,
    description,
    targets: [{ refId: "A", expr, instant: true }],
    options: { colorMode: "none", graphMode: "none", reduceOptions: { calcs: ["last"] } },
    fieldConfig: { defaults: { unit, noValue }, overrides: [] },
  };
}

/**
 * Values over time, with a gap where there are none.
 * @param {string} title
 * @param {string} expr
 * @param {string} legendFormat
 * @param {{unit?: string, stacked?: boolean, description?: string}} [style]
 * @returns {Panel}
 */
export function graph(title, expr, legendFormat, { unit = "short", stacked = false, description } = {}) {
  const colors = legendFormat === "{{state}}" ? Object.entries(STATE_COLORS) : [];
  return {
    type: "timeseries",
    title,
    description,
    targets: [{ refId: "A", expr, legendFormat }],
    options: { legend: { showLegend: true, placement: "bottom", calcs: [] }, tooltip: { mode: "multi", sort: "desc" } },
    fieldConfig: {
      defaults: {
        unit,
        noValue,
        min: 0,
        custom: { spanNulls: false, fillOpacity: stacked ? 60 : 0, stacking: { mode: stacked ? "normal" : "none" } },
      },
      overrides: colors.map(([state, fixedColor]) => ({
        matcher: { id: "byName", options: state },
        properties: [{ id: "color", value: { mode: "fixed", fixedColor } }],
      })),
    },
  };
}

/**
 * A row for each series, with its value under `column`.
 * @param {string} title
 * @param {string} expr
 * @param {string} column
 * @param {{unit?: string, ascending?: boolean, description?: string}} [style]
 * @returns {Panel}
 */
export function table(title, expr, column, { unit = "none", ascending = false, description } = {}) {
  const excludeByName = { Time: true, __name__: true, job: true, slurm_cluster: true };
  return {
    type: "table",
    title,
    description,
    targets: [{ refId: "A", expr, instant: true, format: "table" }],
    transformations: [{ id: "organize", options: { excludeByName, renameByName: { Value: column } } }],
    options: { frameIndex: 0, showHeader: true, sortBy: [{ displayName: column, desc: !ascending }] },
    fieldConfig: {
      defaults: { custom: { filterable: true } },
      // On the value alone: a unit would also format a label that reads as a number.
      overrides: [{ matcher: { id: "byType", options: "number" }, properties: [{ id: "unit", value: unit }] }],
    },
  };
}

/**
 * A menu of a label's values.
 * @param {string} name
 * @param {string} series
 * @param {boolean} [multi]
 * @returns {Variable}
 */
export function menu(name, series, multi = true) {
  return {
    type: "query",
    name,
    datasource,
    query: `label_values(${series}, ${name})`,
    refresh: 2,
    sort: 1,
    multi,
    includeAll: multi,
    allValue: multi ? ".*" : undefined,
    current: multi ? { text: "All", value: "$__all" } : undefined,
  };
}

/**
 * @param {string} title
 * @param {Variable[]} menus Besides the data source and the cluster.
 * @param {Panel[][]} rows The panels of a row share its width.
 * @param {string} [clusters] The series whose clusters are offered. Of "(unknown)" only the daemons' health is known.
 * @returns {Dashboard}
 */
export function dashboard(title, menus, rows, clusters = 'slurmlens:daemon{slurm_cluster!="(unknown)"}') {
  /** @type {Panel[]} */
  const panels = [];
  let y = 0;
  for (const row of rows) {
    const w = ROW_WIDTH / row.length;
    const h = row[0].type === "stat" ? 4 : 9;
    for (const [i, panel] of row.entries()) {
      panels.push({ id: panels.length + 1, gridPos: { x: i * w, y, w, h }, datasource, ...panel });
    }
    y += h;
  }
  return {
    title: `Slurm: ${title}`,
    tags: ["slurmlens"],
    schemaVersion: 39,
    time: { from: "now-24h", to: "now" },
    refresh: "1m",
    graphTooltip: 1,
    links: [
      {
        type: "dashboards",
        title: "Slurm",
        tags: ["slurmlens"],
        includeVars: true,
        keepTime: true,
        asDropdown: false,
        targetBlank: false,
        icon: "",
        tooltip: "",
      },
    ],
    templating: {
      list: [
        { type: "datasource", name: "datasource", query: "prometheus" },
        menu("slurm_cluster", clusters, false),
        ...menus,
      ],
    },
    panels,
  };
}

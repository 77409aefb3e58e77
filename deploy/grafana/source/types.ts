// Grafana's types, narrowed to the panels in use. Its own Panel takes any key in `options`,
// `custom` and `targets`.
import type * as schema from "@grafana/schema";
import type * as stat from "@grafana/schema/dist/esm/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen";
import type * as table from "@grafana/schema/dist/esm/raw/composable/table/panelcfg/x/TablePanelCfg_types.gen";
import type * as graph from "@grafana/schema/dist/esm/raw/composable/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen";

/** T as JSON holds it: a string enum becomes its values. */
type Json<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]: Json<T[K]> } : T;

/** The package has no type for Prometheus's queries. */
interface Query extends schema.DataQuery {
  expr: string;
  legendFormat?: string;
  instant?: boolean;
  format?: "table";
}

interface PanelOf<Type, Options, Custom> extends Omit<schema.Panel, "type" | "options" | "targets" | "fieldConfig"> {
  type: Type;
  options: Options;
  targets: Query[];
  fieldConfig: {
    defaults: Omit<schema.FieldConfig, "custom"> & { custom?: Partial<Custom> };
    overrides: schema.FieldConfigSource["overrides"];
  };
}

export type Panel = Json<
  | PanelOf<"stat", Partial<stat.Options>, never>
  | PanelOf<"table", table.Options, table.FieldConfig>
  | PanelOf<"timeseries", graph.Options, graph.FieldConfig>
>;
export type Variable = Json<schema.VariableModel>;
export type Dashboard = Json<Omit<schema.Dashboard, "panels">> & { panels: Panel[] };

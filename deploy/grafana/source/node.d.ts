// All that generate.mjs takes from Node.
declare module "node:fs" {
  export function writeFileSync(path: string, text: string): void;
}

// The page's address, which holds all that a view shows: "#/jobs/7?partition=research".

/** @param {string} text */
function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** @returns {Address} */
export function here() {
  const [, path, query] = /** @type {string[]} */ (location.hash.match(/^#?\/?([^?]*)\??(.*)$/));
  const [view, name = ""] = path.split("/");
  return { view, name: decode(name), query: Object.fromEntries([...new URLSearchParams(query)].filter(([, value]) => value)) };
}

/** Without its empty values. @param {Query} query */
export const searchOf = (query) => new URLSearchParams(/** @type {string[][]} */ (Object.entries(query).filter(([, value]) => value)));

/** @param {string} view @param {string} [name] @param {Query} [query] */
export function addressOf(view, name = "", query = {}) {
  const search = `${searchOf(query)}`;
  return `#/${view}${name && `/${encodeURIComponent(name).replace("%2B", "+")}`}${search && `?${search}`}`;
}

/** The present address with other values. Another query begins at its first pages. @param {Query} changes */
export function changed(changes) {
  const { view, name, query } = here();
  const isPage = (/** @type {string} */ key) => key.endsWith("page");
  const turnsPage = Object.keys(changes).every(isPage);
  return addressOf(view, name, { ...Object.fromEntries(Object.entries(query).filter(([key]) => turnsPage || !isPage(key))), ...changes });
}

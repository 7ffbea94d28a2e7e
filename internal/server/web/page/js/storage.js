// What the browser keeps for this origin. Where the user has blocked that, it lasts as long as the tab.

/** @type {() => Record<string, string | null>} */
const inTab = () => history.state ?? {};

/** @type {(key: string) => string | null} */
export function recall(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return inTab()[key] ?? null;
  }
}

/** @type {(key: string, value: string | null) => void} */
export function remember(key, value) {
  try {
    if (value === null) localStorage.removeItem(key);
    else localStorage.setItem(key, value);
  } catch {
    history.replaceState({ ...inTab(), [key]: value }, ""); // which outlasts a reload
  }
}

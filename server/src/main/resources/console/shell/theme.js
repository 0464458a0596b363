// Light, dark, or whichever the system has. The style sheets follow `color-scheme`.

const SETTING = "keyjournal.theme";
const THEMES = ["system", "light", "dark"];

export function theme() {
  return localStorage.getItem(SETTING) ?? THEMES[0];
}

export function applyTheme() {
  document.documentElement.dataset.theme = theme();
}

export function nextTheme() {
  localStorage.setItem(SETTING, THEMES[(THEMES.indexOf(theme()) + 1) % THEMES.length]);
  applyTheme();
}

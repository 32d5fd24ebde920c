// The text that puts the current view in another site's page.

const SCREEN_KEYS = ["projector", "revealed", "keep"];
export const sharing = { embed: null }; // The path of the current view's embed, if it has one.

export function embedCode() {
  if (!sharing.embed) return null;
  const url = new URL(sharing.embed + location.search, location.href);
  SCREEN_KEYS.forEach((key) => url.searchParams.delete(key));
  return `<iframe src="${url.href.replaceAll("&", "&amp;")}" width="760" height="520" style="border: 0; max-width: 100%" title="BayesLab" loading="lazy"></iframe>`;
}

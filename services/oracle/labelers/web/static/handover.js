// The owner's link ends in #review=URL, the page to go to after the last answer. Shared links lack it.

import { stored } from "./server.js";

const reviewUrl = stored(sessionStorage, `review ${location.pathname}`, "");
const linkedUrl = new URLSearchParams(location.hash.slice(1)).get("review");

if (linkedUrl) {
  reviewUrl.set(/^https?:\/\//.test(linkedUrl) ? linkedUrl : "");
  // Someone who copies the address bar for a colleague must not pass it on.
  history.replaceState(null, "", location.pathname);
}

export function openReviewPage() {
  const url = reviewUrl.get();
  if (url) {
    reviewUrl.set("");
    location.assign(url);
  }
}

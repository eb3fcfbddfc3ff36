// A report links to its output folder from runs/<run>/. Its copy, latest.html, lies two folders higher,
// and one that was sent on its own has nothing to link to.
if (location.pathname.endsWith("/latest.html")) {
  for (const link of document.querySelectorAll(".trail a")) {
    link.setAttribute("href", link.getAttribute("href").replace("../../", ""));
  }
} else if (!/\/runs\/[^/]+\/report\.html$/.test(location.pathname)) {
  for (const links of document.querySelectorAll(".trail")) links.hidden = true;
}

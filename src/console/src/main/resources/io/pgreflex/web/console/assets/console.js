// What the pages need beyond htmx. The server renders everything.
"use strict";

const root = document.documentElement;
const byId = (id) => document.getElementById(id);
const on = (event, listener) => document.addEventListener(event, listener);
const onClick = (selector, listener) =>
  on("click", ({ target }) => target.closest(selector) && listener(target.closest(selector)));

root.dataset.theme = localStorage.pgreflexTheme ?? "";
onClick("#theme", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  root.dataset.theme = localStorage.pgreflexTheme = next === system ? "" : next;
});

// A live page fetches itself and is patched in place, which keeps focus, scrolling and what is open.

const isPoll = ({ detail }) => detail.requestConfig.elt.id === "poll";
let live = true;

onClick("#live-switch", (button) => button.setAttribute("aria-pressed", (live = !live)));

on("htmx:beforeRequest", (event) => {
  const timed = event.detail.requestConfig.triggeringEvent?.type !== "acted";
  const resting = !live || document.hidden || getSelection().toString() !== "";
  if (isPoll(event) && timed && resting) event.preventDefault();
});

on("htmx:beforeSwap", (event) => {
  if (!isPoll(event)) return;
  event.detail.shouldSwap = false;
  if (event.detail.xhr.status >= 500 || byId("confirm").open) return;
  const next = new DOMParser().parseFromString(event.detail.serverResponse, "text/html");
  if (!next.getElementById("main")) return;
  document.title = next.title;
  for (const id of ["nav", "main"]) patch(byId(id), next.getElementById(id));
  htmx.process(byId("main"));
});

function patch(node, next) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== next.nodeValue) node.nodeValue = next.nodeValue;
    return;
  }
  // An event that is being read stays, though newer ones would push it off the list.
  if (node.id === "events" && node.querySelector("[open], :focus-visible")) return;
  for (const name of new Set([...node.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  patchChildren(node, [...next.childNodes]);
}

// Children are paired by their kind and data-key, in order. One that stays is not moved.
function patchChildren(parent, wanted) {
  const key = (node) => node.nodeName + (node.dataset?.key ?? "");
  const spare = Map.groupBy(parent.childNodes, key);
  const pairs = wanted.map((next) => [spare.get(key(next))?.shift(), next]);
  [...spare.values()].flat().forEach((node) => node.remove());
  let at = parent.firstChild;
  for (const [node, next] of pairs) {
    while (node?.dataset && at !== node && !at.dataset) {
      const text = at;
      at = at.nextSibling;
      parent.append(text);
    }
    if (node === at) at = at.nextSibling;
    else parent.insertBefore(node ?? next, at);
    if (node) patch(node, next);
  }
}

on("htmx:afterRequest", (event) => {
  const { status } = event.detail.xhr;
  byId("offline").hidden = status > 0 && !(isPoll(event) && status >= 500);
});

// An answer that is not one of the console's own is never taken for markup.
on("htmx:beforeSwap", (event) => {
  const { xhr } = event.detail;
  if (isPoll(event) || xhr.getResponseHeader("Content-Type")?.startsWith("text/html")) return;
  event.detail.shouldSwap = false;
  notify("bad", `The host answered ${xhr.status}. ${xhr.responseText}`);
});

on("htmx:beforeOnLoad", ({ detail: { xhr } }) => {
  if (xhr.status === 200 && xhr.getResponseHeader("HX-Redirect")) sessionStorage.pgreflexNews = xhr.responseText;
});
on("DOMContentLoaded", () => {
  if (sessionStorage.pgreflexNews && byId("notices")) notify("good", sessionStorage.pgreflexNews);
  delete sessionStorage.pgreflexNews;
});

function notify(tone, text) {
  const notice = byId("notice").content.firstChild.cloneNode(true);
  notice.classList.add(tone);
  notice.querySelector("p").textContent = text;
  byId("notices").replaceChildren(notice);
}

// Destructive actions ask first. Cancel has the focus, so a stray Enter does no harm.

on("htmx:confirm", (event) => {
  const { question, elt, issueRequest } = event.detail;
  if (!question) return;
  event.preventDefault();
  const dialog = byId("confirm");
  byId("question").textContent = question;
  byId("agree").textContent = elt.textContent.trim();
  dialog.returnValue = "";
  dialog.onclose = () => dialog.returnValue === "yes" && issueRequest(true);
  dialog.showModal();
});

onClick(".notice button", (button) => button.closest(".notice").remove());

// The form. A part with data-when="name:a,b" counts only while that field has one of those values.

function showChosenParts() {
  for (const part of document.querySelectorAll("[data-when]")) {
    const [name, values] = part.dataset.when.split(":");
    const chosen = new FormData(part.form).get(name);
    part.hidden = part.disabled = !values.split(",").includes(chosen);
  }
}
on("change", showChosenParts);
on("htmx:load", showChosenParts);

// PostgreSQL needs a table's identity among any columns that are chosen.
on("change", ({ target }) => {
  if (!target.matches(".columns :checked")) return;
  for (const key of target.closest(".columns").querySelectorAll("[data-identity]")) key.checked = true;
});

on("input", ({ target }) => {
  if (target.id !== "find-table") return;
  for (const item of document.querySelectorAll("#find-table + .picker li")) {
    item.hidden = !item.querySelector("input").value.toLowerCase().includes(target.value.toLowerCase());
  }
});

onClick("[data-download]", (button) => {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([button.closest("section").querySelector("pre").textContent]));
  link.download = button.dataset.download;
  link.click();
});

"use strict";
// Listings' text reaches the page only as text nodes.
document.documentElement.classList.add("scripted");

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const whenReady = (start) => document.addEventListener("DOMContentLoaded", start);

let parsed;
const data = () => (parsed ??= JSON.parse(byId("data").textContent));

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

function onClick(selector, act) {
  document.addEventListener("click", (event) => {
    const target = event.target.closest(selector);
    if (target) act(target);
  });
}

function openDialog(title, ...children) {
  byId("dialog-title").textContent = title;
  byId("dialog-body").replaceChildren(...children);
  byId("dialog").showModal();
  byId("dialog-body").scrollTop = 0;
}

onClick("[data-close]", () => byId("dialog").close());
document.addEventListener("click", (event) => event.target.id === "dialog" && event.target.close());

"use strict";

const screens = [...document.querySelectorAll("section")];
// One press of a key shows one step: a screen, up to its next `---`.
const steps = screens.flatMap((screen) =>
  Array.from({ length: screen.querySelectorAll(":scope > hr").length + 1 }, (_, rules) => ({ screen, rules })),
);
// The notes window is this same file, opened with `?notes`.
const isNotes = location.search === "?notes";
// Only the file's name, since a message may reach another site, which must not learn the folder.
const deck = location.pathname.split("/").pop();
let current = 0;
let otherWindow = isNotes ? opener : null;

function reveal(screen, rules) {
  for (const part of screen.children) {
    if (part.matches("hr")) rules -= 1;
    part.classList.toggle("unrevealed", rules < 0);
  }
  return screen;
}

function show(index) {
  current = Math.max(0, Math.min(index, steps.length - 1));
  const { screen, rules } = steps[current];
  for (const other of screens) other.classList.toggle("current", other === screen);
  reveal(screen, rules);
  if (isNotes) showNotes();
}

// The index of a slide's first step, or -1 if there is no such slide.
const firstStepOf = (slide) => steps.findIndex(({ screen }) => Number(screen.dataset.slide) === Number(slide));

// A step's address: `#7` is the start of slide 7, and `#7.2` is its second step.
function addressOf(index) {
  const { slide } = steps[index].screen.dataset;
  const step = index - firstStepOf(slide) + 1;
  return step === 1 ? `#${slide}` : `#${slide}.${step}`;
}

function stepAt(address) {
  const [slide, step] = address.slice(1).split(".");
  const first = firstStepOf(slide);
  return first < 0 ? current : first + (parseInt(step) || 1) - 1;
}

// The step is also kept in the address, so that a reload stays there.
function go(index) {
  show(index);
  history.replaceState(null, "", addressOf(current));
}

function move(index) {
  go(index);
  otherWindow?.postMessage({ deck, address: addressOf(current) }, "*");
}

function showNotes() {
  for (const [id, step] of [["this", steps[current]], ["next", steps[current + 1]]]) {
    const copy = step ? reveal(step.screen.cloneNode(true), step.rules) : "The end";
    document.getElementById(id).replaceChildren(copy);
  }
  document.getElementById("notes").innerHTML = steps[current].screen.querySelector("aside").innerHTML;
  document.getElementById("slide").value = steps[current].screen.dataset.slide;
}

// The clock is kept in `sessionStorage`, so that it survives a reload. While it is paused, `paused`
// holds the time at which it stopped.
function restartClock() {
  sessionStorage.started = Date.now();
  delete sessionStorage.paused;
}

function pauseOrResumeClock() {
  if (sessionStorage.paused) {
    const lengthOfPause = Date.now() - sessionStorage.paused;
    sessionStorage.started = Number(sessionStorage.started) + lengthOfPause;
    delete sessionStorage.paused;
  } else {
    sessionStorage.paused = Date.now();
  }
}

function showClock() {
  const seconds = Math.floor(((sessionStorage.paused ?? Date.now()) - sessionStorage.started) / 1000);
  const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  const planned = steps[current].screen.dataset.ends;
  document.getElementById("clock").textContent = `${time} (move on at ${planned}:00)`;
  document.getElementById("pause").value = sessionStorage.paused ? "Resume" : "Pause";
}

function startNotes() {
  document.title = `Notes: ${document.title}`;
  document.body.className = "speaker";
  document.body.insertAdjacentHTML(
    "beforeend",
    `<main>
       <div id="this"></div>
       <div id="controls">
         <span id="clock"></span>
         <input type="button" id="pause">
         <input type="button" id="restart" value="Restart">
         <select id="slide" aria-label="Go to a slide"></select>
       </div>
       <div id="next"></div>
       <div id="notes"></div>
     </main>`,
  );
  const list = document.getElementById("slide");
  for (const screen of screens.filter((screen) => screen.firstElementChild.matches("h1, h2"))) {
    const { slide } = screen.dataset;
    list.add(new Option(`${slide}. ${screen.firstElementChild.textContent}`, slide));
  }
  list.onchange = () => move(firstStepOf(list.value));
  document.getElementById("pause").onclick = pauseOrResumeClock;
  document.getElementById("restart").onclick = restartClock;
  if (!sessionStorage.started) restartClock();
  // A deck that was reloaded or replaced does not know this window, so keep telling it.
  setInterval(() => otherWindow?.postMessage({ deck }, "*"), 250);
  setInterval(showClock, 250);
}

// Every message names its sender's deck. It has an address too if the sender has moved.
function hearFromDeck({ data, source }) {
  if (source !== otherWindow || !data.address) return;
  if (data.deck === deck) {
    go(stepAt(data.address));
    return;
  }
  // The tab now shows another deck, so load that deck's notes, with a new clock.
  otherWindow = null;
  sessionStorage.clear();
  // Any site that is opened in the tab can send a message. So only the name and the step are taken
  // from it, and never a whole address, which could lead to another site or hold a script.
  const notes = new URL(location.href);
  notes.pathname = notes.pathname.slice(0, -deck.length) + data.deck;
  notes.hash = data.address;
  location.replace(notes.href);
}

function hearFromNotes({ data, source }) {
  if (!data?.deck) return;
  const isInStep = source === otherWindow && data.deck === deck;
  otherWindow = source;
  if (!isInStep) move(current);
  else if (data.address) go(stepAt(data.address));
}

onmessage = isNotes ? hearFromDeck : hearFromNotes;

// Clickers send the page keys or the arrows.
const strides = { PageDown: 1, ArrowRight: 1, ArrowDown: 1, " ": 1, PageUp: -1, ArrowLeft: -1, ArrowUp: -1 };

// The digits of a slide's number, until Enter goes there. Any other key forgets them.
let typed = "";

onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const number = typed;
  typed = /^\d$/.test(event.key) ? typed + event.key : "";
  document.body.dataset.typed = typed;

  if (event.key in strides) move(current + strides[event.key]);
  else if (event.key === "Enter" && number) move(stepAt(`#${number}`));
  else if (event.key === "Home") move(0);
  else if (event.key === "End") move(steps.length);
  else if (event.key.toLowerCase() === "f") document.documentElement.requestFullscreen();
  else if (event.key.toLowerCase() === "n" && !isNotes) open(`?notes${addressOf(current)}`, "notes", "popup,width=1000,height=750");
  else if (!typed) return;
  event.preventDefault();
};

// Selecting text, or letting a selection go, must not bring up the next step: it may be an answer.
let hadSelection = false;
addEventListener("pointerdown", () => (hadSelection = !getSelection().isCollapsed));
onclick = (event) => {
  const selects = hadSelection || !getSelection().isCollapsed || event.target.closest("pre, code");
  if (!isNotes && !selects) move(current + (event.clientX < innerWidth / 4 ? -1 : 1));
};

onhashchange = () => move(stepAt(location.hash));
if (isNotes) startNotes();
show(stepAt(location.hash));

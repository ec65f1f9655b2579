const STATUS_EVERY_MS = 5000;
const DONE = { dismiss: "dismissed", block: "blocked" };

const byId = (id) => document.getElementById(id);
let token = sessionStorage.getItem("token");
let person = null; // whose suggestions are shown
let latest = 0; // so that a slow answer cannot replace a newer one

// Strings among the children become text, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function request(path, options = {}) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The service does not answer.");
  });
  if (response.ok) return response;
  if (response.status === 401) leave();
  const body = await response.json().catch(() => null);
  throw new Error(body?.error?.message ?? `The service answered with status ${response.status}.`);
}

// Makes a handler of an action, whose failure is shown.
const attempt = (action) => async (event) => {
  event?.preventDefault();
  byId("problem").textContent = "";
  try {
    await action(event);
  } catch (error) {
    byId("problem").textContent = error.message;
    byId("problem").scrollIntoView({ block: "nearest" });
  }
};

function ago(seconds) {
  const [unit, size] = Object.entries({ day: 86400, hour: 3600, minute: 60 }).find(
    ([, size]) => seconds >= 2 * size,
  ) ?? ["second", 1];
  return new Intl.RelativeTimeFormat("en").format(-Math.round(seconds / size), unit);
}

async function showStatus() {
  const status = await (await request("v1/status")).json();
  const age = status.confirmed_seconds_ago;
  byId("status").textContent = [
    `${status.users.toLocaleString("en")} users and ${status.follows.toLocaleString("en")} follows.`,
    age === null ? "Not confirmed by Neo4j." : age < 2 ? "Up to date." : `Confirmed by Neo4j ${ago(age)}.`,
    status.synced_seconds_ago === null ? "" : `Synced ${ago(status.synced_seconds_ago)}.`,
    status.may_edit ? "" : "This token can only read.",
  ].join(" ");
  document.body.classList.toggle("read-only", !status.may_edit);
}

async function enter() {
  await showStatus();
  sessionStorage.setItem("token", token);
  showDesk(true);
  byId("q").focus();
}

function leave() {
  token = person = null;
  latest++;
  sessionStorage.removeItem("token");
  for (const id of ["status", "people", "answer", "edits"]) byId(id).replaceChildren();
  showDesk(false);
}

function showDesk(shown) {
  byId("entry").hidden = shown;
  byId("desk").hidden = byId("leave").hidden = !shown;
}

async function search() {
  const q = byId("q").value.trim();
  const { users } = await (await request(`v1/users?${new URLSearchParams({ q })}`)).json();
  byId("people").replaceChildren(...(users.length > 1 ? users.map(choice) : []));
  await choose(users.length === 1 ? users[0] : (users.find((user) => user.id === q) ?? null));
  if (!users.length) throw new Error("No id or name contains that.");
}

function choice(user) {
  const id = element("bdi", { className: user.name ? "id" : "" }, user.id);
  const label = user.name ? [element("bdi", {}, user.name), " ", id] : [id];
  return element("li", {}, element("button", { onclick: attempt(() => choose(user)) }, ...label));
}

async function choose(user) {
  person = user;
  await showAnswer();
}

async function showAnswer() {
  const mine = ++latest;
  let html = "";
  try {
    if (person) html = await (await request(`v1/suggestions.html?${question()}`)).text();
  } finally {
    // The service has escaped every id and name, and the page's policy runs no other script.
    if (mine === latest) byId("answer").innerHTML = html;
  }
}

function question() {
  const query = new URLSearchParams({ user: person.id });
  for (const [name, value] of new FormData(byId("options")))
    for (const line of value.split("\n")) if (line.trim()) query.append(name, line.trim());
  return query;
}

async function edit(action, pair) {
  const response = await request("v1/events", { method: "POST", body: JSON.stringify([{ action, ...pair }]) });
  return (await response.json()).changed;
}

async function exclude(button) {
  const user = person;
  const pair = { kind: button.value, source: user.id, target: JSON.parse(button.parentElement.dataset.candidate) };
  const candidate = button.closest("li").querySelector(".account bdi").cloneNode(true);
  // An exclusion that was there already is somebody else's, and not for this page to undo.
  if (await edit("add", pair)) {
    const undo = attempt(async () => {
      await edit("remove", pair);
      row.remove();
      await showAnswer();
    });
    const told = element("span", {}, element("bdi", {}, user.name ?? user.id), ` ${DONE[pair.kind]} `, candidate);
    const row = element("li", {}, told, element("button", { onclick: undo }, "Undo"));
    byId("edits").prepend(row);
  }
  await showAnswer();
}

byId("entry").onsubmit = attempt(async () => {
  token = byId("token").value.trim();
  byId("entry").reset();
  if (!/^[!-~]+$/.test(token)) throw new Error("A token has only ASCII letters, digits and punctuation.");
  await enter();
});
byId("leave").onclick = leave;
byId("search").onsubmit = attempt(search);
byId("options").onsubmit = attempt(showAnswer);
for (const select of document.querySelectorAll("select")) select.onchange = attempt(showAnswer);
byId("answer").onclick = ({ target }) => {
  if (target.matches(".actions button")) attempt(() => exclude(target))();
};
setInterval(() => {
  if (!byId("desk").hidden) showStatus().catch((error) => (byId("status").textContent = error.message));
}, STATUS_EVERY_MS);
if (token) attempt(enter)();

// The Mod's end of the link: numbered frames in `!` commands one way and whispers the other.
/* global Campaign, playerIsGM, sendChat, VERSION, KINDS, OPERATIONS */
/* global allTold, every, flushPages, inHand, lastEvent, later, limits, listen, memory, noticeChat */
/* global noticeHandoutGone, noticeMove, recheck, resend, seal, survey, takeChanges, touch, unseal */
/* global attend, tokenMatters */
/* exported say, wake */

const INBOUND = /^!overland-link ([\w-]+)\s*$/;
const FRAME_OVERHEAD = 100;
const NOTICE_SECONDS = 60;
const BOOT = Date.now();

const queue = []; // { send, link }: chat that is waiting for its turn
let busy = false;
let link = null;
let requests = Promise.resolve();
let lastNotice = 0;

function wake() {
  if (!busy) later(0, sendNext);
  busy = true;
}

function sendNext() {
  try {
    if (!queue.length && link && !link.doubtedAt) compose();
  } finally {
    busy = queue.length > 0;
  }
  if (!busy) return;
  later(1 / limits.frames_per_second, sendNext);
  queue.shift().send();
}

/** Post in chat, in turn. Resolves once it has gone. */
function say(text, options = {}) {
  return new Promise((sent) => {
    queue.push({ send: () => sent(sendChat("Overland", text, null, options)) });
    wake();
  });
}

function sendFrame(text, owner, then = () => {}) {
  const send = () => {
    sendChat("Overland link", `/w gm OVERLAND:${seal(text)}:END`, null, { noarchive: true });
    then();
  };
  queue.push({ send, link: owner });
  wake();
}

/** Tells a daemon that was talking to an earlier sandbox to say hello again. */
const announce = () => sendFrame(`boot ${BOOT} .`);

function sendMessage(message, then) {
  const whole = (_, value) =>
    typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value;
  const ascii = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const text = JSON.stringify(message, whole).replace(/[^ -~]/g, ascii);
  const size = Math.floor(((limits.frame_size - FRAME_OVERHEAD) * 3) / 4);
  for (let at = 0; at < text.length; at += size) {
    const last = at + size >= text.length;
    const head = `${link.id} ${link.sent++} ${last ? "." : "+"}`;
    sendFrame(head + text.slice(at, at + size), link, last ? then : undefined);
  }
}

/** Send whatever is new. Events and replies wait for the changes that came before them. */
function compose() {
  const current = link;
  const events = memory().events.filter((event) => event.number > link.after);
  if (events.length && link.rechecked !== lastEvent()) {
    link.rechecked = lastEvent();
    recheck();
  }
  const message = link.following ? takeChanges(limits.frame_size * 4) : { ours: [], theirs: [] };
  if (allTold() || !link.following) {
    if (events.length) link.after = lastEvent();
    Object.assign(message, { events, reply: link.reply });
    link.reply = undefined;
  }
  if (message.reply || message.ours.length || message.theirs.length || events.length) {
    sendMessage(message, () => {
      if (current.asked && message.reply) current.asked = false;
      else if (!current.asked) current.timer = current.timer || later(limits.timeout, doubt);
    });
  }
}

/** News went unanswered. Ask whether the daemon is there, and say no more until it speaks. */
function doubt() {
  link.doubtedAt = link.doubtedAt || Date.now();
  link.timer = null;
  sendMessage({ doubt: true });
}

const LINK_OPERATIONS = {
  async hello(settings) {
    Object.assign(limits, settings);
    // A player's id belongs to one game, and the oldest comes back if a crash loses `state`.
    memory().game =
      memory().game ||
      every("player")
        .map((player) => player.id)
        .sort()[0];
    const jumpgate = Campaign().get("_release") === "jumpgate";
    const about = { version: VERSION, game: memory().game, boot: BOOT, jumpgate };
    return { ...about, now: lastEvent(), sums: await survey() };
  },

  follow({ groups, after }, asker) {
    resend(groups);
    Object.assign(asker, { after, following: true });
  },

  attend: (wanted, asker) => attend(wanted, () => asker === link && !link.doubtedAt),
};

async function answer(asker, text) {
  if (asker !== link) return;
  try {
    const [name, details] = JSON.parse(text);
    asker.reply = { value: await (LINK_OPERATIONS[name] || OPERATIONS[name])(details, asker) };
  } catch (error) {
    asker.reply = { error: String(error.message) };
  }
  wake();
}

function receive(sealed) {
  const frame = /^(\w+) (\d+) ([.+])(.*)$/.exec(unseal(sealed) || "");
  if (!frame) return announce(); // which a daemon with another key will fail to open
  const [, id, number, end, part] = frame;
  if (number === "0" && !(link && link.id === id)) {
    if (link) clearTimeout(link.timer);
    queue.splice(0, queue.length, ...queue.filter((waiting) => !waiting.link));
    link = { id, received: 0, sent: 0, text: "", after: Infinity };
  }
  if (!link) return announce();
  if (link.id !== id || Number(number) !== link.received) return;
  clearTimeout(link.timer);
  Object.assign(link, { timer: null, doubtedAt: 0, asked: true, text: link.text + part });
  link.received++;
  if (end === "+") return;
  const [asker, text] = [link, link.text];
  link.text = "";
  requests = requests.then(() => answer(asker, text));
}

/** Someone gave a command that may reach nobody. */
function callDaemon() {
  const now = Date.now();
  const away = !link || (link.doubtedAt && now - link.doubtedAt > limits.timeout * 1000);
  if (!away || now - lastNotice < NOTICE_SECONDS * 1000) return;
  lastNotice = now;
  if (link) doubt();
  else announce();
  const advice = "Start it, and keep this game open in the browser that has its extension.";
  say(`/w gm Overland is not connected. ${advice} Commands wait until then.`, { noarchive: true });
}

listen("ready", () => {
  listen("chat:message", (message) => {
    if (message.playerid === "API") return;
    const frame = message.type === "api" && INBOUND.exec(message.content);
    if (frame && playerIsGM(message.playerid)) receive(frame[1]);
    else if (noticeChat(message)) callDaemon();
  });
  listen("change:graphic", noticeMove);
  const watch = (event, kind) =>
    listen(event, (object, before) => {
      if (!link || inHand(object.id)) return; // a new position travels with its drag
      if (kind === "graphic" && !tokenMatters(object, before)) return; // left for `recheck`
      touch(kind, object.id, true);
      wake();
    });
  for (const kind of KINDS) {
    for (const change of ["add", "change", "destroy"]) watch(`${change}:${kind}`, kind);
  }
  watch("change:player:_online", "player");
  listen("destroy:handout", noticeHandoutGone);
  if (memory().game) announce();
  return flushPages();
});

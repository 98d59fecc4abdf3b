// The journal. Roll20 sends a whole handout to every browser at each write, so writes are spaced
// out: the newest text waits in `state` for its turn.
/* global createObj, findObjs, getObj, checked, checksum, later, limits, memory, report */
/* exported writePage, flushPages, noticeHandoutGone */

const RULE = "Overland rewrites what is above this line. Write your own notes below it.";
const RULE_LINE = new RegExp(`(?:<p[^>]*>)?(?:<[^/>][^>]*>)*${RULE} \\d+-(\\d+)(?:</[^>]*>)*`);
const BLOCK_TAG = /<\/?(?:p|h\d|div|ul|ol|li|table|thead|tbody|tr)\b[^>]*>/;

const blocks = new Map(); // key -> the pieces last received, which the next write refers to
const written = new Map(); // key -> the text last written
const cooling = new Set();

/** What is left of some HTML once the ways that Roll20's editor respells it are set aside. */
function wording(html) {
  return html
    .replace(/<(?!img)[^>]*>/g, "")
    .replace(/&#(\d{1,6});/g, (_, code) => String.fromCodePoint(code))
    .replace(/&\w+;|[\s&<>"']/g, "");
}

async function read(handout, part) {
  const html = await new Promise((give) => handout.get(part, give));
  return html && html !== "null" ? html : "";
}

/** What people wrote: everything below the rule, and any paragraph or row they changed above. */
function theirText(html, ours) {
  const rule = RULE_LINE.exec(html);
  const above = rule ? html.slice(0, rule.index) : html;
  const below = rule ? html.slice(rule.index + rule[0].length) : "";
  if (rule && checksum(wording(above)) === Number(rule[1])) return below;
  const known = new Set(["", ...ours.split(BLOCK_TAG).map(wording)]);
  const changed = above.split(BLOCK_TAG).filter((block) => !known.has(wording(block)));
  return (
    changed.map((block) => `<p>${block.replace(/<\/?t[dh]\b[^>]*>/g, " ")}</p>`).join("") + below
  );
}

/** A crash can lose a new handout's id, so one of the right name is known by its rule too. */
async function handoutOf(key, page, name) {
  if (page.id) return getObj("handout", page.id);
  for (const handout of findObjs({ _type: "handout", name })) {
    if ((await read(handout, "notes")).includes(`${RULE} ${checksum(key)}-`)) return handout;
  }
}

async function rewrite(key, page, { name, readers, body }) {
  let handout = await handoutOf(key, page, name);
  const old = handout ? await read(handout, "notes") : "";
  const theirs = theirText(old, body + (written.get(key) || ""));
  written.set(key, body);
  if (!body) {
    const keep = handout && wording(theirs + (await read(handout, "gmnotes")));
    if (keep) return handout.set("notes", theirs);
    page.id = "";
    return handout && handout.remove();
  }
  const cover = checked({ name, inplayerjournals: readers });
  handout = handout || createObj("handout", cover);
  if (!handout) throw new Error("Roll20 would not create a handout");
  // A Director may rename it or share it differently. That stands until Overland's own changes.
  if (page.name !== name) handout.set("name", name);
  if (page.readers !== readers) handout.set("inplayerjournals", readers);
  Object.assign(page, { id: handout.id, name, readers });
  const rule = `<p><small>${RULE} ${checksum(key)}-${checksum(wording(body))}</small></p>`;
  if (body + rule + theirs !== old) handout.set("notes", body + rule + theirs);
}

async function flush(key) {
  const page = memory().pages[key];
  if (!page || !page.due || cooling.has(key)) return;
  const { due } = page;
  cooling.add(key);
  try {
    await rewrite(key, page, due);
    if (page.due === due) delete page.due;
    if (!page.due && !page.id) delete memory().pages[key];
  } finally {
    later(limits.handout_pause, () => cooling.delete(key) && flush(key));
  }
}

/** Each piece is new HTML, or a range of the last write's pieces. None at all removes the page. */
function writePage({ key, name, readers, pieces }) {
  const take = (piece) => (Array.isArray(piece) ? blocks.get(key).slice(...piece) : piece);
  blocks.set(key, pieces.flatMap(take));
  const { pages } = memory();
  pages[key] = pages[key] || {};
  pages[key].due = { name, readers, body: blocks.get(key).join("") };
  return flush(key);
}

const flushPages = () => Promise.all(Object.keys(memory().pages).map(flush));

function noticeHandoutGone(handout) {
  const { pages } = memory();
  const key = Object.keys(pages).find((key) => pages[key].id === handout.id);
  if (key === undefined) return;
  delete pages[key];
  report({ type: "deleted", key });
}

// Which tokens and rolls the daemon cares about. Each frame may beep, so a fight should send none.
/* global fold, limits */
/* exported attend, expectAnything, tokenMatters, rollMatters */

let wanted; // what the daemon last asked for
let heard = () => false; // whether the daemon that said so still seems to be there
let openUntil = 0;

function attend({ tokens, rolls }, stillHeard) {
  wanted = { tokens, names: (tokens || []).map(fold), rolls };
  heard = stillHeard;
}

/** A command may change what matters. By the end of this the daemon has said so, or is missed. */
function expectAnything() {
  openUntil = Date.now() + 2 * limits.timeout * 1000;
}

const allMatters = () => !heard() || Date.now() < openUntil;

function tokenMatters(token, before = {}) {
  if (allMatters() || !wanted.tokens || wanted.tokens.includes(token.id)) return true;
  return [token.get("name"), before.name].some((name) => name && wanted.names.includes(fold(name)));
}

/** One of Overland's own buttons gets an answer even when it is out of date. */
const rollMatters = (roll) => allMatters() || wanted.rolls || roll.text.includes("[overland ");

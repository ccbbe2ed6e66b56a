// Monte Carlo tree search, as in `mcts`, written in Rhai.
//
// Rhai copies what a function is given, so the tree lives in `this`: a list of
// nodes that know their children by number. Node 0 is the root.

const EXPLORATION = 0.7;    // how readily a move that looks worse gets another try
const RIVALRY = 0.9;        // below 1, so that it also wants points that all seats get
const PLAYOUT_STEPS = 200;  // a longer playout is scored where it stands

// How far a seat is ahead of the others, on average.
fn lead(scores, seat) {
    let others = -scores[seat];
    for score in scores.values() { others += score; }
    scores[seat] - RIVALRY * others / max(scores.len() - 1, 1)
}

// The move to try next: one that is new, or else the best by the UCB1 formula.
fn pick(node, state) {
    let moves = state.legal();
    let spread = max(this.highest - this.lowest, 1.0);
    let bonus = EXPLORATION * spread * sqrt(ln(this.visits[node] + 1));
    let best;
    let bestValue = -1e30;
    moves.shuffle();
    for candidate in moves {
        let child = this.children[node][`${candidate}`];
        if child == () { return candidate; }
        let visits = this.visits[child];
        let value = this.total[child] / visits + bonus / sqrt(visits);
        if value > bestValue {
            best = candidate;
            bestValue = value;
        }
    }
    best
}

fn newNode() {
    this.visits.push(0);
    this.total.push(0.0);
    this.children.push(#{});
    this.visits.len() - 1
}

// Walks down the tree, adds one node, plays on from it, and records the scores on the way back.
fn explore(node, state) {
    let scores;
    if this.visits[node] == 0 || state.terminal {
        scores = state.playouts(1, PLAYOUT_STEPS);
    } else {
        let chosen = this.pick(node, state);
        let key = `${chosen}`;
        let child = this.children[node][key] ?? this.newNode();
        scores = this.explore(child, state.after(chosen));
        let value = lead(scores, state.turn);
        this.lowest = min(this.lowest, value);
        this.highest = max(this.highest, value);
        this.total[child] += value;
        this.children[node][key] = child;
    }
    this.visits[node] += 1;
    scores
}

// The move that was tried most, and of several the one that scored best.
fn favourite(moves) {
    let best = moves[0];
    let most = 0;
    let highest = 0.0;
    for candidate in moves {
        let child = this.children[0][`${candidate}`];
        if child == () { continue; }
        let visits = this.visits[child];
        if visits > most || (visits == most && this.total[child] > highest) {
            best = candidate;
            most = visits;
            highest = this.total[child];
        }
    }
    best
}

// Running out of fuel is how the search ends: the last move that it set stands.
fn think(game) {
    this = #{ visits: [1], total: [0.0], children: [#{}], lowest: 1e30, highest: -1e30 };
    let reserve = (game.matchFuel ?? 0) / 20 * 19;
    while (game.matchFuel ?? 1) > reserve {
        // Each round starts from a new fork, and so averages over what this seat cannot see.
        for round in 0..=this.visits[0] / 16 { this.explore(0, game.fork()); }
        game.move = this.favourite(game.legal());
    }
}

fn decide(game) {
    game.move = game.randomMove();
    if game.legal().len() == 1 { return; }
    // Rules with secrets need not allow looking ahead.
    try { this.think(game); } catch (why) { print(`no search: ${why}`); }
}

//! Looks for proof of a leak: two courses of a match that a seat cannot tell apart, but that give
//! it different forks.
//!
//! Random matches are played. A step that changes a private function is made again with one thing
//! altered that the seat does not see: a draw, another seat's move, or the hidden state.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use agon_core::{Chance, Machine, Move, Seat, Seats, Seed, Stream};

use super::view::{StatePair, bytes_of, random_moves};
use super::{Leak, Unknown};
use crate::hir::StoredId;
use crate::run::compiled::CompiledGame;
use crate::run::machine::AsmMachine;

/// The random matches may cost about this much fuel, within the bounds on their steps.
const FUEL: u64 = 4_000_000;
const STEPS: (u64, u64) = (500, 10_000);
/// How many initial states are tried on their own, since long matches have few.
const STARTS: usize = 24;
/// A function's n-th change is examined with a chance of `EXAMINED / n`.
const EXAMINED: u64 = 16;
/// So many changes are all examined, while none has shown what the text says that it depends on.
const EXAMINED_IN_DOUBT: u64 = 500;
/// How many alterations are tried on one step.
const ALTERATIONS: usize = 12;
/// How many steps a pair of states is followed for.
const HORIZON: usize = 100;

/// A step that can be made again.
struct Transition {
    /// The state that it starts from, unless it is the start of the match.
    before: Option<Vec<u8>>,
    acting: Seats,
    moves: Vec<Move>,
    seed: Seed,
    /// How many draws it makes.
    draws: u32,
}

impl Transition {
    /// Puts `machine` in the state before this step.
    fn rewind(&self, machine: &mut AsmMachine) {
        self.before.iter().for_each(|before| machine.load(before));
    }

    /// Makes the step with these moves, and with draw number `at` moved on by `shift`. Gives the
    /// number of draws, or `None` if the rules fail.
    fn make(&self, machine: &mut AsmMachine, moves: &[Move], at: u32, shift: u32) -> Option<u32> {
        let stream = Box::new(self.seed.stream("draws", 0));
        let mut chance = Chance::Altered { stream, made: 0, at, shift };
        match self.before {
            Some(_) => machine.step(moves, Seats::NONE, &mut chance).ok()?,
            None => machine.start(&mut chance).ok()?,
        }
        let Chance::Altered { made, .. } = chance else { unreachable!("chance keeps its kind") };
        Some(made)
    }
}

struct LeakSearch<'a> {
    game: &'a CompiledGame,
    private: &'a [StoredId],
    /// The functions that matter to the course of a match, and not only to its picture.
    read: BTreeSet<StoredId>,
    set_by_guess: BTreeSet<StoredId>,
    /// The functions that the text sets from an unknown, and that no alteration has changed yet.
    unconfirmed: BTreeMap<StoredId, Unknown>,
    pair: StatePair<'a>,
    stream: Stream,
}

/// A leak of one of the `private` functions, or else those that the matches say too little about:
/// they never changed, or never by the unknown that the text sets them from.
pub(super) fn run(
    game: &Arc<CompiledGame>,
    private: &[StoredId],
    set_from: BTreeMap<StoredId, Unknown>,
) -> Result<Vec<StoredId>, Leak> {
    let (program, definitions) = (&game.program, &game.program.definitions);
    let roots = [
        program.fire,
        program.after_step,
        program.active,
        program.acting,
        program.terminal,
        program.score,
    ];
    let reads =
        definitions.effects(roots.into_iter().chain(program.legal).chain(program.tiebreak)).reads;
    let mut search = LeakSearch {
        game,
        private,
        read: reads.into_iter().map(|(id, _)| id).collect(),
        set_by_guess: definitions
            .effects(program.guess)
            .updates
            .iter()
            .map(|(id, _)| *id)
            .collect(),
        unconfirmed: set_from,
        pair: StatePair::new(game),
        stream: Seed(0).stream("leaks", 0),
    };
    let mut machine = AsmMachine::new(game);
    let mut changes = vec![0; private.len()];
    search.examine_starts(&mut machine, &mut changes)?;
    let step_cost = 1 + game.info.weight + u64::from(game.plan.layout.state_end) / 64;
    let steps = (FUEL / step_cost).clamp(STEPS.0, STEPS.1);
    let mut left = steps;
    while left > 0 {
        // A game that never ends still gets a second match.
        left -= search.examine_match(&mut machine, left.min(steps / 2), &mut changes)?.max(1);
    }
    let unchanged = private.iter().zip(changes).filter(|(_, count)| *count == 0).map(|(id, _)| *id);
    Ok(unchanged.chain(search.unconfirmed.into_keys()).collect())
}

impl LeakSearch<'_> {
    /// Makes a random step from the machine's state, which is `before`, or else starts a match.
    fn advance(&mut self, machine: &mut AsmMachine, before: Option<Vec<u8>>) -> Option<Transition> {
        let (acting, moves) = match before {
            Some(_) => (machine.acting(), random_moves(machine, &mut self.stream)?),
            None => (Seats::NONE, Vec::new()),
        };
        let step = Transition { before, acting, moves, seed: self.stream.seed(), draws: 0 };
        Some(Transition { draws: step.make(machine, &step.moves, 0, 0)?, ..step })
    }

    /// Counts the private functions that differ, and says whether this change is to be examined.
    fn count_changes(&mut self, before: &[u8], after: &[u8], changes: &mut [u64]) -> bool {
        let mut is_due = false;
        for (id, count) in self.private.iter().zip(changes) {
            let bytes = bytes_of(self.game, *id);
            if before[bytes.clone()] != after[bytes] {
                *count += 1;
                is_due |= self.stream.below(*count) < EXAMINED
                    || *count <= EXAMINED_IN_DOUBT && self.unconfirmed.contains_key(id);
            }
        }
        is_due
    }

    fn examine_starts(
        &mut self,
        machine: &mut AsmMachine,
        changes: &mut [u64],
    ) -> Result<(), Leak> {
        let mut earlier: Option<Vec<u8>> = None;
        for _ in 0..if self.game.starts_by_chance { STARTS } else { 0 } {
            let Some(start) = self.advance(machine, None) else { continue };
            let state = snapshot(machine);
            if earlier.is_some_and(|earlier| self.count_changes(&earlier, &state, changes)) {
                self.examine(&start)?;
            }
            earlier = Some(state);
        }
        Ok(())
    }

    /// Plays one match of at most `most` steps, and counts those.
    fn examine_match(
        &mut self,
        machine: &mut AsmMachine,
        most: u64,
        changes: &mut [u64],
    ) -> Result<u64, Leak> {
        if self.advance(machine, None).is_none() {
            return Ok(0);
        }
        let (mut state, mut steps) = (snapshot(machine), 0);
        while steps < most && !machine.is_terminal() {
            steps += 1;
            let Some(step) = self.advance(machine, Some(state)) else { break };
            state = snapshot(machine);
            let is_due = step
                .before
                .as_ref()
                .is_some_and(|before| self.count_changes(before, &state, changes));
            if is_due && !(machine.is_terminal() && self.unconfirmed.is_empty()) {
                self.examine(&step)?;
            }
        }
        Ok(steps)
    }

    fn examine(&mut self, step: &Transition) -> Result<(), Leak> {
        let seats = self.game.info.seats.len();
        let causes = [
            (Unknown::Chance, step.draws > 0),
            (Unknown::Move, seats > 1 && !step.acting.is_empty()),
            (Unknown::Hidden, self.game.info.has_secrets && step.before.is_some()),
        ];
        let causes = causes.into_iter().filter_map(|(cause, applies)| applies.then_some(cause));
        for cause in causes.cycle().take(ALTERATIONS) {
            let viewer = self.stream.below(seats as u64) as Seat;
            let exposed =
                self.alter(step, viewer, cause).and_then(|()| self.follow(step, viewer, cause));
            if let Some(function) = exposed {
                return Err(Leak { function, cause });
            }
        }
        Ok(())
    }

    /// Makes the step as it was on one side of the pair, and altered on the other.
    fn alter(&mut self, step: &Transition, viewer: Seat, cause: Unknown) -> Option<()> {
        let ([real, altered], stream) = (&mut self.pair.machines, &mut self.stream);
        let (mut moves, mut at, mut shift) = (step.moves.clone(), 0, 0);
        // A neighbour differs only in its last field, so it keeps more of what can be seen.
        let takes_neighbour = stream.below(2) == 0;
        step.rewind(altered);
        match cause {
            Unknown::Chance => {
                at = stream.below(step.draws.into()) as u32;
                shift = if takes_neighbour { 1 } else { stream.word() as u32 };
            }
            Unknown::Move => {
                let others = Seats(step.acting.0 & !(1 << viewer));
                let seat = others.iter().nth(stream.below(others.len() as u64) as usize)?;
                let neighbour = Move(moves[seat].0 + 1);
                moves[seat] = match takes_neighbour && altered.is_legal(seat, neighbour).ok()? {
                    true => neighbour,
                    false => altered.random_move(seat, stream).ok()??,
                };
            }
            Unknown::Hidden => {
                altered.guess(viewer, &mut Chance::of_match(stream.seed())).ok()?;
                let is_possible = altered.acting() == step.acting
                    && step
                        .acting
                        .iter()
                        .all(|seat| altered.is_legal(seat, moves[seat]) == Ok(true));
                is_possible.then_some(())?;
            }
        }
        step.make(altered, &moves, at, shift)?;
        step.rewind(real);
        step.make(real, &step.moves, 0, 0).map(drop)
    }

    /// Plays the pair on while `viewer` cannot tell its states apart, until its bot can fork. Gives
    /// a private function that makes the forks differ.
    fn follow(&mut self, step: &Transition, viewer: Seat, cause: Unknown) -> Option<StoredId> {
        // A bot can also fork while it loads. What is shown before its first move is no gain to
        // it, but what is moved into a hidden function is.
        let forks_now = step.before.is_none() && self.game.info.has_secrets;
        for _ in 0..HORIZON {
            let differences = self.pair.differences();
            self.unconfirmed.retain(|id, _| !differences.contains(id));
            let mut suspects = differences.clone();
            suspects.retain(|id| {
                self.private.contains(id)
                    && !(cause == Unknown::Hidden && self.set_by_guess.contains(id))
            });
            let machine = &self.pair.machines[0];
            let can_fork = forks_now || machine.acting().contains(viewer);
            if suspects.is_empty()
                || machine.is_terminal()
                || !self.pair.look_alike(viewer, &differences)
            {
                return None;
            }
            if can_fork {
                return self.exposed_by_fork(&suspects, viewer, cause);
            }
            self.pair.step(&mut self.stream)?;
        }
        None
    }

    fn exposed_by_fork(
        &mut self,
        suspects: &[StoredId],
        viewer: Seat,
        cause: Unknown,
    ) -> Option<StoredId> {
        let seed = self.stream.seed();
        for machine in &mut self.pair.machines {
            machine.guess(viewer, &mut Chance::of_match(seed)).ok()?;
        }
        // The guess may have drawn a suspect anew, or copied it into a hidden function.
        let differences = self.pair.differences();
        let stored = &self.game.program.definitions.stored;
        let is_copied = differences.iter().any(|id| stored[*id].visible.is_some());
        let mut exposed =
            suspects.iter().copied().filter(|id| is_copied || differences.contains(id));
        // A move that is merely left over, such as that of a seat which crashed, is no secret.
        let may_be_left_over = |id: &StoredId| {
            *id == self.game.program.controlled
                || cause == Unknown::Move && !self.game.info.has_secrets && !self.read.contains(id)
        };
        let certain = exposed.clone().find(|id| !may_be_left_over(id));
        certain.or_else(|| exposed.next().filter(|_| self.play_diverges()))
    }

    /// Whether the same random play from both states leads to something different for bots.
    fn play_diverges(&mut self) -> bool {
        for _ in 0..HORIZON {
            let differences = self.pair.differences();
            let scores = self.pair.machines.each_mut().map(|machine| machine.scores().ok());
            if scores[0] != scores[1] || !self.pair.agree_in_public(&differences) {
                return true;
            }
            let is_over = differences.is_empty() || self.pair.machines[0].is_terminal();
            if is_over || self.pair.step(&mut self.stream).is_none() {
                break;
            }
        }
        false
    }
}

fn snapshot(machine: &mut AsmMachine) -> Vec<u8> {
    let mut snapshot = Vec::new();
    machine.save(&mut snapshot);
    snapshot
}

//! Runs the parts of the rules that no step runs: the seats' views, their guesses and the observer.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Drawing;
use crate::analysis::Change;
use crate::{Chance, Diagnostic, Fact, Game, Machine, RuleError, Seat, Seed, listed};

/// How many steps are played on from a guess.
const AHEAD: u32 = 64;

pub(super) struct Inspector<'a> {
    game: &'a dyn Game,
    drawing: Drawing<'a>,
    scratch: Box<dyn Machine>,
    snapshot: Vec<u8>,
    /// The functions that had a value out of a guesser's sight: in real states, and in guesses.
    unseen: [BTreeSet<Arc<str>>; 2],
}

impl<'a> Inspector<'a> {
    pub fn new(game: &'a dyn Game, drawing: Drawing<'a>) -> Inspector<'a> {
        let (snapshot, unseen) = Default::default();
        Inspector { game, drawing, scratch: game.machine(), snapshot, unseen }
    }

    pub fn inspect(&mut self, machine: &mut dyn Machine) -> Result<(), RuleError> {
        let info = self.game.info();
        if info.draws {
            machine.scene(None)?;
            if let Some(problem) = (self.drawing)(machine).into_iter().next() {
                return Err(Diagnostic::error(problem).into());
            }
        }
        for seat in (0..info.seats.len()).filter(|_| info.has_secrets) {
            let seen = machine.facts(Some(seat))?;
            machine.scene(Some(seat))?;
            if info.can_guess && machine.acting().contains(seat) {
                self.guess(machine, seat, Seed(seat as u128))?;
                let guessed = self.scratch.facts(Some(seat))?;
                if guessed != seen {
                    return Err(changed_view(&info.seats[seat], &seen, &guessed).into());
                }
                let seen = BTreeSet::from_iter(seen);
                let states = [machine.facts(None)?, self.scratch.facts(None)?];
                for (names, facts) in self.unseen.iter_mut().zip(states) {
                    let unseen = facts.into_iter().filter(|fact| !seen.contains(fact));
                    names.extend(unseen.map(|fact| fact.name));
                }
            }
        }
        Ok(())
    }

    /// A warning for each secret that no guess has given a value.
    pub fn unguessed(&self) -> impl Iterator<Item = Diagnostic> {
        self.unseen[0].difference(&self.unseen[1]).map(|name| {
            Diagnostic::warning(format!("`guess` never fills in `{name}`"))
                .hint("a bot that looks ahead finds it `undef` wherever it is hidden")
        })
    }

    /// Plays on from each acting seat's guess, as its bot might.
    pub fn look_ahead(&mut self, machine: &mut dyn Machine, seed: Seed) -> Result<(), RuleError> {
        let info = self.game.info();
        for seat in machine.acting().iter().filter(|_| info.has_secrets && info.can_guess) {
            self.guess(machine, seat, seed)?;
            let played = self.scratch.playouts(1, AHEAD, false, &mut seed.stream("ahead", 0));
            played.map_err(|error| {
                error.hint(format!(
                    "this was in a look-ahead by {}: `guess` must fill in all that is hidden from \
                     it, with values that the rules can go on from",
                    info.seats[seat]
                ))
            })?;
        }
        Ok(())
    }

    fn guess(
        &mut self,
        machine: &mut dyn Machine,
        seat: Seat,
        seed: Seed,
    ) -> Result<(), RuleError> {
        machine.save(&mut self.snapshot);
        self.scratch.load(&self.snapshot);
        self.scratch.guess(seat, &mut Chance::of_match(seed))
    }
}

fn changed_view(seat: &str, seen: &[Fact], guessed: &[Fact]) -> Diagnostic {
    let [seen, guessed] =
        [seen, guessed].map(|facts| Vec::from_iter(facts.iter().map(Fact::to_string)));
    let Change { removed, added } = Change::between(&seen, &guessed);
    let [removed, added] = [removed, added]
        .map(|facts| if facts.is_empty() { "nothing".to_owned() } else { listed(facts, 4) });
    Diagnostic::error("`guess` changes what its viewer can see")
        .hint(format!("where {seat} saw {removed}, it sees {added} after the guess"))
        .hint("fill in only what is hidden from `viewer`, with values that stay hidden")
}

//! Runs the parts of the rules that no step runs: the seats' views, their guesses and the observer.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use agon_core::{Chance, Diagnostic, Fact, Game, Machine, RuleError, Seat, Seed, listed};

use super::SceneCheck;
use crate::Change;

/// How many steps are played on from a guess.
const AHEAD: u32 = 64;
/// So many guesses with too few values, and none with too many, are no accident.
const SHORT: u32 = 30;

pub(super) struct ViewChecker<'a> {
    game: &'a dyn Game,
    scene_check: SceneCheck<'a>,
    scratch: Box<dyn Machine>,
    snapshot: Vec<u8>,
    unseen: BTreeMap<Arc<str>, GuessCounts>,
}

/// How guesses filled in one function, by the number of its values out of the guesser's sight.
#[derive(Default)]
struct GuessCounts {
    was_filled: bool,
    /// How many guesses had fewer than the real state, and how many had more.
    short: u32,
    over: u32,
}

impl<'a> ViewChecker<'a> {
    pub fn new(game: &'a dyn Game, scene_check: SceneCheck<'a>) -> ViewChecker<'a> {
        let (snapshot, unseen) = Default::default();
        ViewChecker { game, scene_check, scratch: game.machine(), snapshot, unseen }
    }

    pub fn inspect(&mut self, machine: &mut dyn Machine) -> Result<(), RuleError> {
        let info = self.game.info();
        if info.draws {
            machine.scene(None)?;
            if let Some(problem) = (self.scene_check)(machine).into_iter().next() {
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
                self.compare(states, &seen);
            }
        }
        Ok(())
    }

    /// Notes how a real state and a guess at it differ beyond what was `seen`.
    fn compare(&mut self, states: [Vec<Fact>; 2], seen: &BTreeSet<Fact>) {
        let mut counts = BTreeMap::<Arc<str>, [u32; 2]>::new();
        for (side, facts) in states.into_iter().enumerate() {
            for fact in facts.into_iter().filter(|fact| !seen.contains(fact)) {
                counts.entry(fact.name).or_default()[side] += 1;
            }
        }
        for (name, [real, guessed]) in counts {
            let guesses = self.unseen.entry(name).or_default();
            guesses.was_filled |= guessed > 0;
            guesses.short += u32::from(guessed < real);
            guesses.over += u32::from(guessed > real);
        }
    }

    /// A warning for each secret that guesses leave without a value, everywhere or in places.
    pub fn unguessed(&self) -> impl Iterator<Item = Diagnostic> {
        self.unseen.iter().filter_map(|(name, guesses)| {
            let message = match guesses {
                GuessCounts { was_filled: false, .. } => format!("`guess` never fills in `{name}`"),
                GuessCounts { short: SHORT.., over: 0, .. } => {
                    format!("`guess` fills in only a part of `{name}`")
                }
                _ => return None,
            };
            let hint = "a bot that looks ahead finds `undef` where the real match has a value";
            Some(Diagnostic::warning(message).hint(hint))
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

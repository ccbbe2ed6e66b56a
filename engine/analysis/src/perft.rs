//! Counts paths of each length. Paths that meet in one state are counted on together.

use agon_core::{Chance, Game, Machine, RuleError, Seats};

use super::choices::Choices;
use super::snapshots::Snapshots;
use super::{Meter, Stopped};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Perft {
    /// The number of paths of 1, 2, … steps. Each outcome of a `choose` makes a path of its own.
    pub counts: Vec<u128>,
    /// Why there are fewer counts than were asked for.
    pub stopped: Option<Stopped>,
}

/// Counts the paths of up to `depth` steps. Terminal states are not expanded.
pub fn perft(game: &dyn Game, depth: usize, meter: &mut Meter<'_>) -> Result<Perft, RuleError> {
    let mut counter = PathCounter {
        machine: game.machine(),
        choices: Choices::new(game.info().seats.len()),
        has_chance: game.info().has_chance,
        meter,
        next: Layer::default(),
        snapshot: Vec::new(),
    };
    let mut counts = Vec::new();
    match counter.count(depth, &mut counts) {
        Ok(()) => Ok(Perft { counts, stopped: None }),
        Err(PerftError::Stopped(stopped)) => Ok(Perft { counts, stopped: Some(stopped) }),
        Err(PerftError::Rules(error)) => Err(error),
    }
}

/// States, each with the number of paths that lead to it.
#[derive(Default)]
struct Layer {
    states: Snapshots,
    paths: Vec<u128>,
    /// What the meter was told that they take.
    bytes: usize,
}

#[derive(Debug, thiserror::Error)]
enum PerftError {
    #[error(transparent)]
    Stopped(#[from] Stopped),
    #[error("{}", .0.message)]
    Rules(RuleError),
}

struct PathCounter<'a, 'm> {
    machine: Box<dyn Machine>,
    choices: Choices,
    has_chance: bool,
    meter: &'a mut Meter<'m>,
    next: Layer,
    snapshot: Vec<u8>,
}

impl PathCounter<'_, '_> {
    fn count(&mut self, depth: usize, counts: &mut Vec<u128>) -> Result<(), PerftError> {
        let mut chance = Chance::first_outcome();
        loop {
            self.meter.step()?;
            self.machine.start(&mut chance).map_err(PerftError::Rules)?;
            self.keep(1)?;
            if !chance.next_outcome() {
                break;
            }
        }
        for length in 1..=depth {
            let mut total = 0_u128;
            let layer = std::mem::take(&mut self.next);
            for (state, &paths) in (0..).zip(&layer.paths) {
                let branches = self.expand(layer.states.get(state), paths, length == depth)?;
                let longer = paths.checked_mul(branches).and_then(|n| n.checked_add(total));
                total = longer.ok_or(Stopped::Overflow)?;
            }
            self.meter.release_states(layer.paths.len(), layer.bytes);
            counts.push(total);
        }
        Ok(())
    }

    /// Counts the steps out of `state`, and unless they are the `last`, keeps where they lead.
    fn expand(&mut self, state: &[u8], paths: u128, last: bool) -> Result<u128, PerftError> {
        self.machine.load(state);
        self.choices.list(&mut *self.machine).map_err(PerftError::Rules)?;
        if self.choices.is_cut() {
            return Err(Stopped::Moves.into());
        }
        let joint_moves = self.choices.count().ok_or(Stopped::Overflow)?;
        if joint_moves == 0 || last && !self.has_chance {
            self.meter.show();
            return Ok(joint_moves);
        }
        let mut branches = 0;
        let mut chance = Chance::first_outcome();
        loop {
            self.meter.step()?;
            let stepped = self.machine.step(self.choices.moves(), Seats::NONE, &mut chance);
            stepped.map_err(PerftError::Rules)?;
            branches += 1;
            if !last {
                self.keep(paths)?;
            }
            if !chance.next_outcome() && !self.choices.advance() {
                return Ok(branches);
            }
            self.machine.load(state);
        }
    }

    /// Adds `paths` to those that reach the machine's state, if the game goes on from there.
    fn keep(&mut self, paths: u128) -> Result<(), Stopped> {
        if self.machine.is_terminal() {
            return Ok(());
        }
        self.machine.save(&mut self.snapshot);
        let (next, bytes) = (&mut self.next, self.snapshot.len() + size_of::<u128>());
        let (state, is_new) =
            next.states.intern(&self.snapshot, || self.meter.hold_state(bytes))?;
        if is_new {
            next.paths.push(0);
            next.bytes += bytes;
        }
        let known = &mut next.paths[state as usize];
        *known = known.checked_add(paths).ok_or(Stopped::Overflow)?;
        Ok(())
    }
}

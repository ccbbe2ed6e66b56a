//! Steps through a game by hand, forwards and back.

use agon_core::{Chance, Draw, Game, Machine, Move, RuleError, Seat, Seats, Stream, Trace, listed};
use rustc_hash::FxHashSet;

use super::choices::Choices;
use super::{State, Step, scripted};

#[derive(Debug, thiserror::Error)]
pub enum WalkError {
    /// The text is no step that can be made now.
    #[error("{0}")]
    Step(String),
    #[error("{}", .0.message)]
    Rules(RuleError),
}

impl From<RuleError> for WalkError {
    fn from(error: RuleError) -> WalkError {
        WalkError::Rules(error)
    }
}

/// The facts that a step takes away and those that it brings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Change {
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

impl Change {
    pub fn between(before: &[String], after: &[String]) -> Change {
        let only_in = |these: &[String], those: &[String]| {
            let those: FxHashSet<&String> = those.iter().collect();
            these.iter().filter(|fact| !those.contains(fact)).cloned().collect()
        };
        Change { removed: only_in(before, after), added: only_in(after, before) }
    }
}

/// The part of a step's text that is no move of its seat, or that is left over if it has none.
struct UnreadMove {
    seat: Option<Seat>,
    text: String,
}

/// A state on the way, with all that is needed to go on from it again.
struct Checkpoint {
    snapshot: Vec<u8>,
    chance: Chance,
    /// The step that led here. Without draws of its own it took them from the earlier `chance`.
    step: Step,
}

pub struct Walk<'g> {
    game: &'g dyn Game,
    machine: Box<dyn Machine>,
    earlier: Vec<Checkpoint>,
    here: Checkpoint,
}

impl<'g> Walk<'g> {
    /// Enters an initial state: the one that the `start` draws give, or else one from `chance`.
    pub fn new(
        game: &'g dyn Game,
        mut chance: Chance,
        start: &[u64],
    ) -> Result<Walk<'g>, WalkError> {
        let mut machine = game.machine();
        let mut script = (!start.is_empty()).then(|| scripted(start));
        machine.start(script.as_mut().unwrap_or(&mut chance))?;
        check_draws(script)?;
        let mut here = Checkpoint { snapshot: Vec::new(), chance, step: Step::default() };
        machine.save(&mut here.snapshot);
        Ok(Walk { game, machine, earlier: Vec::new(), here })
    }

    /// How many steps lead here.
    pub fn depth(&self) -> usize {
        self.earlier.len()
    }

    /// The machine, in the current state.
    pub fn machine(&mut self) -> &mut dyn Machine {
        self.machine_at(self.depth())
    }

    /// The machine, in the state after `depth` of the steps.
    pub fn machine_at(&mut self, depth: usize) -> &mut dyn Machine {
        self.machine.load(&self.earlier.get(depth).unwrap_or(&self.here).snapshot);
        &mut *self.machine
    }

    /// Per seat, the move that led here.
    pub fn last_moves(&self) -> &[Option<Move>] {
        &self.here.step.moves
    }

    /// The rules that fired in one of the steps made, counted from 1.
    pub fn trace(&mut self, step: usize) -> Result<Trace, RuleError> {
        let Step { moves, draws } = &self.earlier.get(step).unwrap_or(&self.here).step;
        let mut chance =
            if draws.is_empty() { self.earlier[step - 1].chance.clone() } else { scripted(draws) };
        let (moves, mut trace) = (joint(moves), Trace::new());
        self.machine_at(step - 1).traced_step(&moves, Seats::NONE, &mut chance, &mut trace)?;
        Ok(trace)
    }

    pub fn state(&mut self) -> Result<State, RuleError> {
        self.machine.load(&self.here.snapshot);
        State::of(self.game, &mut *self.machine, &self.here.step.moves)
    }

    /// Whether the next step is one in which no seat acts.
    pub fn runs_by_itself(&mut self) -> bool {
        let machine = self.machine();
        !machine.is_terminal() && machine.acting().is_empty()
    }

    /// Makes the step that `text` names: the move of each seat that acts, in seat order. The seats
    /// that have no choice may all be left out. After an `@` come draws for the step's `choose`s.
    /// A step that is refused or fails changes nothing.
    pub fn step(&mut self, text: &str) -> Result<(), WalkError> {
        let (moves, draws) = split_draws(text);
        let moves = self.read(moves)?;
        self.make(Step { moves, draws })
    }

    /// Whether `text` names a step that may be made now.
    pub fn allows(&mut self, text: &str) -> bool {
        self.read(split_draws(text).0).is_ok()
    }

    /// Makes a step of random legal moves.
    pub fn random_step(&mut self, stream: &mut Stream) -> Result<(), WalkError> {
        let choices = self.choices()?;
        let mut moves: Vec<_> = choices.made().collect();
        for seat in choices.acting().iter() {
            moves[seat] = self.machine.random_move(seat, stream)?;
        }
        self.make(Step { moves, draws: Vec::new() })
    }

    /// Takes back the last step. False in the initial state.
    pub fn back(&mut self) -> bool {
        self.earlier.pop().map(|checkpoint| self.here = checkpoint).is_some()
    }

    /// What the step that `text` names would change.
    pub fn effect(&mut self, text: &str) -> Result<Change, WalkError> {
        let before = self.facts_at(self.depth())?;
        self.step(text)?;
        let after = self.facts_at(self.depth());
        self.back();
        Ok(Change::between(&before, &after?))
    }

    /// The facts after `depth` of the steps.
    pub fn facts_at(&mut self, depth: usize) -> Result<Vec<String>, RuleError> {
        Ok(self.machine_at(depth).facts(None)?.iter().map(ToString::to_string).collect())
    }

    fn choices(&mut self) -> Result<Choices, WalkError> {
        if self.machine().is_terminal() {
            return Err(WalkError::Step("the game is over".to_owned()));
        }
        let mut choices = Choices::new(self.game.info().seats.len());
        choices.list(&mut *self.machine)?;
        choices.require_moves(self.game.info())?;
        Ok(choices)
    }

    /// Per seat, the move that `text` gives it.
    fn read(&mut self, text: &str) -> Result<Vec<Option<Move>>, WalkError> {
        let choices = self.choices()?;
        let (acting, choosers) = (choices.acting(), choices.choosers());
        let whole = match self.read_for(acting, &choices, text)? {
            Ok(moves) => return Ok(moves),
            Err(misreading) => misreading,
        };
        let short = match self.read_for(choosers, &choices, text)? {
            Ok(moves) => return Ok(moves),
            Err(misreading) => misreading,
        };
        // Whoever gives a seat without a choice a wrong move probably meant to leave it out.
        let meant_short = whole.seat.is_some_and(|seat| !choosers.contains(seat));
        let misreading = if meant_short && short.seat.is_some() { short } else { whole };
        Err(WalkError::Step(self.explain(misreading, &choices)))
    }

    fn read_for(
        &mut self,
        seats: Seats,
        choices: &Choices,
        text: &str,
    ) -> Result<Result<Vec<Option<Move>>, UnreadMove>, RuleError> {
        let mut moves: Vec<_> = choices.made().collect();
        let mut rest = text.trim();
        for seat in seats.iter() {
            let unread = rest;
            let wrong = |text| Ok(Err(UnreadMove { seat: Some(seat), text }));
            match self.game.read_move(&mut rest) {
                Some(mv) if self.machine.is_legal(seat, mv)? => moves[seat] = Some(mv),
                Some(mv) => return wrong(self.game.move_value(mv).to_string()),
                None => return wrong(unread.to_owned()),
            }
            rest = rest.trim_start();
        }
        Ok(if rest.is_empty() {
            Ok(moves)
        } else {
            Err(UnreadMove { seat: None, text: rest.to_owned() })
        })
    }

    fn explain(&self, UnreadMove { seat, text }: UnreadMove, choices: &Choices) -> String {
        let names = &self.game.info().seats;
        let Some(seat) = seat else {
            return match listed(choices.acting().iter().map(|seat| &names[seat]), 12).as_str() {
                "" => format!("`{text}` is left over: no seat moves in this step"),
                acting => {
                    format!("`{text}` is left over: this step takes one move each for {acting}")
                }
            };
        };
        let legal = listed(choices.legal(seat).iter().map(|mv| self.game.move_value(*mv)), 12);
        match (text.as_str(), &names[seat]) {
            ("", name) => format!("a move for {name} is missing; the legal moves are {legal}"),
            (_, name) => {
                format!("`{text}` is not a legal move for {name}; the legal moves are {legal}")
            }
        }
    }

    fn make(&mut self, step: Step) -> Result<(), WalkError> {
        let moves = joint(&step.moves);
        let mut script = (!step.draws.is_empty()).then(|| scripted(&step.draws));
        let mut next = Checkpoint { snapshot: Vec::new(), chance: self.here.chance.clone(), step };
        self.machine().step(&moves, Seats::NONE, script.as_mut().unwrap_or(&mut next.chance))?;
        check_draws(script)?;
        self.machine.save(&mut next.snapshot);
        self.earlier.push(std::mem::replace(&mut self.here, next));
        Ok(())
    }
}

/// Refuses the draws of a script that the rules could not follow.
fn check_draws(script: Option<Chance>) -> Result<(), WalkError> {
    let Some(Chance::Scripted { draws, .. }) = script else { return Ok(()) };
    let problem = match draws.iter().find(|draw| draw.index >= draw.count) {
        None => return Ok(()),
        Some(Draw { index, count: 0 }) => format!("no `choose` is left for the draw {index}"),
        Some(Draw { index, count }) => {
            format!("{index} is no candidate of its `choose`, which has 0 to {}", count - 1)
        }
    };
    Err(WalkError::Step(problem))
}

fn joint(moves: &[Option<Move>]) -> Vec<Move> {
    moves.iter().map(|mv| mv.unwrap_or_default()).collect()
}

/// A step's moves, and the draws after its `@` if it has any.
pub fn split_draws(text: &str) -> (&str, Vec<u64>) {
    let split = text.rsplit_once('@').and_then(|(moves, draws)| {
        let draws = draws.split(',').map(|draw| draw.trim().parse().ok()).collect::<Option<_>>()?;
        (moves.is_empty() || moves.ends_with(char::is_whitespace)).then_some((moves, draws))
    });
    split.unwrap_or((text, Vec::new()))
}

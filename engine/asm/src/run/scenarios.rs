//! Runs a game's scenarios.

use agon_core::{
    Chance, Diagnostic, Diagnostics, Machine, Move, RuleError, ScenarioResult, Seats, Seed, Span,
    Value, listed,
};

use super::compiled::SideUnit;
use super::game::AsmGame;
use super::instance::words;
use super::machine::AsmMachine;
use crate::hir::{RoutineId, Scenario, ScenarioPart};
use crate::layout;
use crate::lower::Extra;

/// A scenario must hold whatever chance does, so with chance it runs on this many seeds.
const SEEDS: u128 = 20;

/// How many steps of other agents a `move` waits for a seat to act.
const LONGEST_WAIT: usize = 10_000;

pub(super) struct ScenarioRun<'a> {
    pub machine: &'a mut AsmMachine,
    pub chance: &'a mut Chance,
    /// The entry of the scenario's next routine.
    pub entry: usize,
}

impl AsmGame {
    pub fn run_scenarios(&self) -> Vec<ScenarioResult> {
        let mut run = ScenarioRun {
            machine: &mut AsmMachine::new(&self.compiled),
            chance: &mut Chance::first_outcome(),
            entry: 0,
        };
        let mut first = Extra::Scenario as usize;
        let result = |scenario: &Scenario| {
            let outcome = (0..SEEDS).try_for_each(|seed| {
                (*run.chance, run.entry) = (Chance::of_match(Seed(seed)), first);
                run.whole(scenario).map_err(|error| match seed {
                    0 => *error,
                    _ => error.hint(
                        "it held on another seed, so it depends on chance: fix what is drawn \
                         with a `given`",
                    ),
                })
            });
            first += scenario.parts.iter().map(|part| part.routines().len()).sum::<usize>();
            ScenarioResult {
                title: scenario.title.clone(),
                failure: outcome.err().map(|error| Diagnostics {
                    files: self.compiled.info.source.files.clone(),
                    items: vec![error],
                }),
            }
        };
        self.compiled.program.scenarios.iter().map(result).collect()
    }
}

impl ScenarioRun<'_> {
    fn whole(&mut self, scenario: &Scenario) -> Result<(), RuleError> {
        self.machine.start(self.chance)?;
        scenario.parts.iter().try_for_each(|part| self.part(part))
    }

    pub fn value(&mut self, routine: RoutineId) -> Result<Value, RuleError> {
        let (game, entry) = (self.machine.game.clone(), self.entry);
        let ty = &game.program.definitions.routines[routine].result;
        self.entry += 1;
        self.machine.on(SideUnit::Extra, false, |instance| {
            instance.call(entry, 0, 0)?;
            Ok(ty.decode(
                &words(instance.memory(), layout::EXCHANGE).take(ty.width()).collect::<Vec<_>>(),
            ))
        })
    }

    pub fn part(&mut self, part: &ScenarioPart) -> Result<(), RuleError> {
        let game = self.machine.game.clone();
        let span = |routine: &RoutineId| game.program.definitions.routines[*routine].span;
        match part {
            ScenarioPart::Given(_) => {
                self.entry += 1;
                self.machine.on(SideUnit::Extra, true, |instance| {
                    instance.call_with(self.entry - 1, 0, self.chance).map(drop)
                })
            }
            ScenarioPart::Move(span, moves) => self.step(*span, moves),
            ScenarioPart::Play(_) | ScenarioPart::Restrict { .. } => Ok(()),
            ScenarioPart::Expect(condition, sides) => {
                if self.value(*condition)? == Value::Bool(true) {
                    self.entry += sides.len();
                    return Ok(());
                }
                let mut error = Diagnostic::error("this is not so").at(span(condition));
                for side in sides {
                    error = error.label(span(side), format!("this is {}", self.value(*side)?));
                }
                Err(error.into())
            }
        }
    }

    fn step(&mut self, span: Span, given: &[RoutineId]) -> Result<(), RuleError> {
        let game = self.machine.game.clone();
        let mut moves = vec![Move::default(); game.info.seats.len()];
        if !given.is_empty() {
            self.wait_for_a_seat(span)?;
        }
        let acting = self.machine.acting();
        let refuse = |message: String| Err(Diagnostic::error(message).at(span).into());
        if self.machine.is_terminal() {
            return refuse("the match is already over".to_owned());
        }
        if acting.len() != given.len() {
            return refuse(match acting.is_empty() {
                true => format!("no seat acts now, nor in the next {LONGEST_WAIT} steps"),
                false => format!(
                    "this needs a move for each of: {}",
                    listed(acting.iter().map(|seat| &game.info.seats[seat]), 64)
                ),
            });
        }
        for (seat, routine) in acting.iter().zip(given) {
            let value = self.value(*routine)?;
            match game.move_type.ordinal_of(&value).map(Move) {
                Some(mv) if self.machine.is_legal(seat, mv)? => moves[seat] = mv,
                _ => {
                    return refuse(format!(
                        "{value} is not a legal move for {}",
                        game.info.seats[seat]
                    ));
                }
            }
        }
        self.fire(span, &moves)
    }

    /// Lets the other agents step until a seat acts.
    pub fn wait_for_a_seat(&mut self, span: Span) -> Result<(), RuleError> {
        let moves = vec![Move::default(); self.machine.game.info.seats.len()];
        for _ in 0..LONGEST_WAIT {
            if self.machine.is_terminal() || !self.machine.acting().is_empty() {
                break;
            }
            self.fire(span, &moves)?;
        }
        Ok(())
    }

    fn fire(&mut self, span: Span, moves: &[Move]) -> Result<(), RuleError> {
        let stepped = self.machine.step(moves, Seats::NONE, self.chance);
        stepped.map_err(|error| error.label(span, "in this step").into())
    }
}

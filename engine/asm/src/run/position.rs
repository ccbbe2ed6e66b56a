//! A game that was compiled with one test position, which is then its only scenario.

use std::sync::Arc;

use agon_core::{
    Chance, Diagnostics, Expectations, Machine, Move, Play, PlayedStep, Position, RuleError,
    wrong_move,
};

use super::compiled::CompiledGame;
use super::game::AsmGame;
use super::machine::AsmMachine;
use super::scenarios::ScenarioRun;
use crate::hir::{Program, ScenarioPart};
use crate::lower::Extra;

/// The position's parts before its `play`, and that `play`.
fn set_up_parts(program: &Program) -> Option<(&[ScenarioPart], &Play)> {
    let parts = &program.scenarios.first()?.parts;
    parts.iter().enumerate().find_map(|(at, part)| match part {
        ScenarioPart::Play(play) => Some((&parts[..at], play)),
        _ => None,
    })
}

/// Takes a machine from the rules' initial state to the game's position, if it has one.
pub(super) fn set_up(machine: &mut AsmMachine, chance: &mut Chance) -> Result<(), RuleError> {
    let game = Arc::clone(&machine.game);
    let Some((parts, play)) = set_up_parts(&game.program) else { return Ok(()) };
    let mut run = ScenarioRun { machine, chance, entry: Extra::Scenario as usize };
    parts.iter().try_for_each(|part| run.part(part))?;
    run.wait_for_a_seat(play.span)
}

impl AsmGame {
    pub fn into_position(self) -> Option<Result<Position, Diagnostics>> {
        let game = Arc::clone(&self.compiled);
        let (_, play) = set_up_parts(&game.program)?;
        let (title, files) = (&game.program.scenarios[0].title, &game.info.source.files);
        let expectations = Box::new(AsmExpectations(Arc::clone(&game)));
        Some(Position::new(
            title.clone(),
            Arc::new(self),
            play.clone(),
            files.clone(),
            expectations,
        ))
    }
}

struct AsmExpectations(Arc<CompiledGame>);

impl AsmExpectations {
    /// Calls `check` in `state` for each part after the `play`.
    fn each_part(
        &self,
        state: &[u8],
        check: impl Fn(&mut ScenarioRun<'_>, &ScenarioPart) -> Result<(), RuleError>,
    ) -> Result<(), Diagnostics> {
        let (machine, chance) = (&mut AsmMachine::new(&self.0), &mut Chance::first_outcome());
        machine.load(state);
        let mut run = ScenarioRun { machine, chance, entry: 0 };
        let (mut entry, mut is_after) = (Extra::Scenario as usize, false);
        for part in &self.0.program.scenarios[0].parts {
            if is_after {
                run.entry = entry;
                check(&mut run, part).map_err(|error| Diagnostics {
                    files: self.0.info.source.files.clone(),
                    items: vec![*error],
                })?;
            }
            entry += part.routines().len();
            is_after |= matches!(part, ScenarioPart::Play(_));
        }
        Ok(())
    }
}

impl Expectations for AsmExpectations {
    fn check_move(&self, step: &PlayedStep, mv: Move) -> Result<(), Diagnostics> {
        let made = self.0.move_type.nth(mv.0);
        self.each_part(&step.before, |run, part| {
            let ScenarioPart::Restrict { span, allows, moves } = part else { return Ok(()) };
            let named: Vec<_> =
                moves.iter().map(|one| run.value(*one)).collect::<Result<_, _>>()?;
            match named.contains(&made) == *allows {
                true => Ok(()),
                false => Err(wrong_move(*allows).at(*span).into()),
            }
        })
    }

    fn check_state(&self, step: &PlayedStep) -> Result<(), Diagnostics> {
        self.each_part(&step.after, |run, part| run.part(part))
    }
}

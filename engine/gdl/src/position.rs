//! Test positions: the scenarios of a sheet that have a `play`.

use std::sync::Arc;

use agon_core::{
    Diagnostic, Diagnostics, Expectations, Game, Move, Play, PlayedStep, Position, RuleError, Seed,
    Source, SourceFile, wrong_move,
};

use crate::kif::{self, Expr, Form};
use crate::scenarios::{Scenario, ScenarioRun, keyword, mistake_in, read, written};

/// What follows a scenario's set-up, from its `play` on.
pub struct BotsPart<'a> {
    play: Play,
    sentences: Vec<&'a Expr<'a>>,
    /// Each `allow` (true) and `forbid`, with its moves.
    restrictions: Vec<(&'a Expr<'a>, bool, &'a [Expr<'a>])>,
}

impl<'a> BotsPart<'a> {
    pub fn read(play: &'a Expr<'a>, rest: &'a [Expr<'a>]) -> Result<BotsPart<'a>, RuleError> {
        let (mut sentences, mut restrictions) = (Vec::new(), Vec::new());
        for part in rest {
            match keyword(part)? {
                (word, all @ [_, ..]) if word == "expect" => sentences.extend(all),
                (word, moves @ [_, ..]) if word == "allow" || word == "forbid" => {
                    restrictions.push((part, word == "allow", moves));
                }
                _ => {
                    let message = "after `play` come only `expect`, `allow` and `forbid`";
                    return Err(Diagnostic::error(message).at(part.span).into());
                }
            }
        }
        let play = read_play(play).ok_or_else(|| {
            Diagnostic::error("this is not a `play`").at(play.span).hint(
                "write `(play ROLE)`, perhaps with `(for 5)` or `(within 5)`, and `(against BOT)`",
            )
        })?;
        let (has_expectations, restricts_moves) = (!sentences.is_empty(), !restrictions.is_empty());
        let play = Play { has_expectations, restricts_moves, ..play };
        Ok(BotsPart { play, sentences, restrictions })
    }
}

fn read_play(expr: &Expr) -> Option<Play> {
    let word = |expr: &Expr| match expr.form {
        Form::Word(word) => Some(word.to_owned()),
        Form::List(_) => None,
    };
    let (role, options) = expr.split().ok()?.1.split_first()?;
    let (mut play, mut steps) =
        (Play { span: expr.span, seat: word(role)?, ..Play::default() }, None);
    for option in options {
        let (name, [value]) = keyword(option).ok()? else { return None };
        match &name[..] {
            "against" if play.against.is_none() => play.against = Some(word(value)?),
            "for" | "within" if steps.is_none() => {
                (steps, play.within) = (Some(word(value)?.parse().ok()?), name == "within");
            }
            _ => return None,
        }
    }
    Some(Play { steps: steps.unwrap_or(1), ..play })
}

/// Gives `job` the scenarios in `file` that are positions.
fn with_positions<T>(
    file: &SourceFile,
    job: impl FnOnce(Vec<(Scenario<'_>, BotsPart<'_>)>) -> Result<T, Diagnostics>,
) -> Result<T, Diagnostics> {
    let expressions = kif::read_all(&file.text).map_err(mistake_in(file))?;
    let mut positions = Vec::new();
    for expr in &expressions {
        let (scenario, part) = read(expr, &file.text).map_err(mistake_in(file))?;
        positions.extend(part.map(|part| (scenario, part)));
    }
    job(positions)
}

/// Gives `job` the position that `game` is named to start from.
fn with_position<T>(
    game: &dyn Game,
    job: impl FnOnce(&mut ScenarioRun<'_>, &Scenario<'_>, &BotsPart<'_>) -> Result<T, Diagnostics>,
) -> Result<T, Diagnostics> {
    let source = &game.info().source;
    let missing = || mistake_in(&source.files[0])(Diagnostic::no_such_position().into());
    let (file, index) = source.position().ok_or_else(missing)?;
    with_positions(file, |positions| {
        let (scenario, part) = positions.get(index).ok_or_else(missing)?;
        job(&mut ScenarioRun::new(game, file), scenario, part)
    })
}

/// How many positions `file` holds.
pub fn count_positions(file: &SourceFile) -> Result<usize, Diagnostics> {
    with_positions(file, |positions| Ok(positions.len()))
}

/// The joint moves that lead from the sheet's initial state to the game's position.
pub fn set_up_moves(game: &dyn Game) -> Result<Vec<Vec<Move>>, Diagnostics> {
    with_position(game, |run, scenario, _| {
        run.all(&scenario.parts)?;
        Ok(std::mem::take(&mut run.made))
    })
}

/// Compiles the position that `source` [starts from](Source::at_position).
pub fn compile_position(source: Source) -> Result<Position, Diagnostics> {
    let game = crate::compile(source)?;
    with_position(&*game, |run, scenario, part| {
        let expectations = Box::new(GdlExpectations(Arc::clone(&game)));
        let (title, files) = (scenario.title.clone(), vec![run.tests.clone()]);
        let position =
            Position::new(title, Arc::clone(&game), part.play.clone(), files, expectations)?;
        // A misspelt word would otherwise fail every bot, or none.
        for expr in part.restrictions.iter().flat_map(|(_, _, moves)| *moves) {
            if game.read_move(&mut written(expr, &run.tests.text)).is_none() {
                return Err(run.failure_at(expr.span, Diagnostic::error("this is not a move")));
            }
        }
        run.all(&[])?;
        let mut stream = Seed(0).stream("trial", 0);
        let any = |seat| run.ask(|machine| machine.random_move(seat, &mut stream));
        let moves: Vec<_> = (0..game.info().seats.len()).map(any).collect::<Result<_, _>>()?;
        run.fire(moves.into_iter().flatten().collect())?;
        part.sentences.iter().try_for_each(|sentence| run.refutation(sentence).map(drop))?;
        Ok(position)
    })
}

struct GdlExpectations(Arc<dyn Game>);

impl Expectations for GdlExpectations {
    fn check_move(&self, _: &PlayedStep, mv: Move) -> Result<(), Diagnostics> {
        with_position(&*self.0, |run, _, part| {
            let is_made = |expr| self.0.read_move(&mut written(expr, &run.tests.text)) == Some(mv);
            let mut restrictions = part.restrictions.iter();
            match restrictions.find(|(_, allows, moves)| moves.iter().any(is_made) != *allows) {
                Some((expr, allows, _)) => Err(run.failure_at(expr.span, wrong_move(*allows))),
                None => Ok(()),
            }
        })
    }

    fn check_state(&self, step: &PlayedStep) -> Result<(), Diagnostics> {
        with_position(&*self.0, |run, _, part| {
            run.machine.load(&step.before);
            run.fire(step.moves.iter().flatten().copied().collect())?;
            part.sentences.iter().try_for_each(|sentence| run.expect(sentence))
        })
    }
}

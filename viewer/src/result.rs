//! The scores that are shown during a match, and its result.

use std::ops::ControlFlow;

use agon_core::{Ending, Game, GameInfo, Machine, Record};

use crate::Audience;
use crate::random_play::visit_states;

/// How many states of random play decide whether a game's scores count anything.
const SAMPLED_STATES: usize = 30;

/// Says which scores to show in a state of one game.
#[derive(Clone, Copy, Debug)]
pub struct ScoreDisplay {
    /// The scores only stand for a loss, a tie or a win. Before the end they would be read as a
    /// count of something on the board.
    only_names_the_winner: bool,
}

impl ScoreDisplay {
    pub fn of(game: &dyn Game) -> ScoreDisplay {
        let sampled = visit_states(game, SAMPLED_STATES, |machine| match points(machine) {
            points if is_win_or_tie(&points) => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        });
        ScoreDisplay { only_names_the_winner: sampled.is_some() }
    }

    /// Each seat's points, or nothing. `is_last` is for the last state of a match that was stopped.
    pub fn points(
        self,
        info: &GameInfo,
        machine: &mut dyn Machine,
        audience: Audience,
        is_last: bool,
    ) -> Vec<i64> {
        let points = points(machine);
        let says_something = !(self.only_names_the_winner && is_win_or_tie(&points));
        let is_over = is_last || machine.is_terminal();
        if is_over || says_something && audience.sees_running_scores(info) {
            points
        } else {
            Vec::new()
        }
    }
}

fn points(machine: &mut dyn Machine) -> Vec<i64> {
    machine.scores().unwrap_or_default().iter().map(|score| score.points).collect()
}

fn is_win_or_tie(points: &[i64]) -> bool {
    matches!(points, [100, 0] | [50, 50] | [0, 100])
}

/// Whether `step` is the one that gave `record` its final scores.
pub fn is_scored(record: &Record, step: u32) -> bool {
    step == record.steps && !record.rules_failed()
}

/// Who won a finished match, and how it ended. `cause` stands in where the rules do not say how.
pub fn result(info: &GameInfo, record: &Record, cause: Option<&str>) -> String {
    let how = match &record.ending {
        Ending::Terminal(how) => how.as_deref().or(cause),
        Ending::StepLimit => Some("the step limit was reached"),
        Ending::RuleFault(_) => return "The rules failed".to_owned(),
    };
    let how = how.map(|how| format!(": {how}")).unwrap_or_default();
    let mut first = info.seats.iter().zip(&record.seats).filter(|(_, seat)| seat.rank == 1);
    let (Some((name, seat)), None) = (first.next(), first.next()) else {
        return format!("A tie{how}");
    };
    let points = seat.score.points;
    let outcome = match info.score_range {
        _ if record.seats.len() > 1 => "wins".to_owned(),
        _ if seat.forfeit.is_some() => "forfeits".to_owned(),
        Some((low, high)) if low < high && points == high => format!("wins with {points}"),
        Some((low, high)) if low < high && points == low => {
            format!("loses with {points} of {high}")
        }
        Some((_, high)) => format!("scores {points} of {high}"),
        None => format!("scores {points}"),
    };
    format!("{name} ({}) {outcome}{how}", seat.bot)
}

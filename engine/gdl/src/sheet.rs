//! A checked sheet, and GDL's conventions about goals.

use std::sync::Arc;

use agon_core::{Diagnostic, GameInfo, RuleError, Seat, Source, Value, listed};

use crate::kif;
use crate::moves::Moves;
use crate::rules::{GOAL, LEGAL, ROLE, RelationId, Rules};
use crate::terms::Pattern;

/// What all machines of one game share.
pub struct Sheet {
    pub info: GameInfo,
    pub rules: Arc<Rules>,
    pub moves: Moves,
}

impl Sheet {
    /// Its weight is left at 0, since finding that takes a trial on the sheet.
    pub fn new(source: Source, rules: Rules) -> Sheet {
        let name = |role: &u32| rules.terms.value(*role, &rules.vocabulary).to_string();
        let seats: Vec<String> = rules.roles.iter().map(name).collect();
        let info = GameInfo {
            doc: kif::heading(&source.files[0].text),
            source,
            seat_range: (seats.len(), seats.len()),
            seats,
            settings: Vec::new(),
            controlled: "move".into(),
            controlled_doc: "One of the role's legal moves.".into(),
            move_type: None,
            functions: Vec::new(),
            agents: Vec::new(),
            updates: Vec::new(),
            fuel: None,
            weight: 0,
            score_range: Some(score_range(&rules)),
            has_chance: false,
            has_secrets: false,
            has_secret_scores: false,
            end_rules: Vec::new(),
            can_guess: true,
            draws: false,
        };
        Sheet { info, rules: Arc::new(rules), moves: Moves::default() }
    }

    pub fn no_legal_move(&self, seat: Seat) -> RuleError {
        let role = &self.info.seats[seat];
        let error = Diagnostic::error(format!("{role} has no legal move, but the game is not over"))
            .hint("every role moves in every step: allow a move such as `noop`, or make the state terminal");
        self.point_at(LEGAL, seat, error)
    }

    /// Refuses a terminal state in which these `goals` hold for the seat, unless they are one number.
    pub fn check_goals(&self, seat: Seat, goals: &[Value]) -> Result<(), RuleError> {
        let role = &self.info.seats[seat];
        let problem = match goals {
            [only] if points_of(only).is_some() => return Ok(()),
            [] => format!("{role} has no goal"),
            [only] => format!("the goal of {role} is `{only}`, not a number"),
            _ => format!("{role} has more than one goal: {}", listed(goals, 10)),
        };
        let error = Diagnostic::error(format!("the game is over, but {problem}"))
            .hint("in a terminal state, exactly one `goal` must hold for each role");
        Err(self.point_at(GOAL, seat, error))
    }

    /// Labels the first few rules of `keyword` that can apply to the seat, or else its role.
    fn point_at(&self, keyword: RelationId, seat: Seat, error: Diagnostic) -> RuleError {
        let rules = &self.rules;
        let heads = |relation| {
            let heads = rules.definition(relation).map(|clause| &rules.clauses[clause].head);
            let own = heads.filter(|head| match head.arguments[0] {
                Pattern::Ground(role) => role == rules.roles[seat],
                _ => true,
            });
            own.map(|head| head.span).collect::<std::collections::BTreeSet<_>>()
        };
        let spans = Some(heads(keyword)).filter(|spans| !spans.is_empty());
        let spans = spans.unwrap_or_else(|| heads(ROLE));
        spans.into_iter().take(4).fold(error, Diagnostic::at).into()
    }
}

/// GDL's 0 to 100, widened to any goal that the rules can give.
fn score_range(rules: &Rules) -> (i64, i64) {
    let goals = rules.possible_goals().into_iter().filter_map(|goal| points_of(&goal));
    goals.fold((0, 100), |(lowest, highest), goal| (lowest.min(goal), highest.max(goal)))
}

pub fn points_of(goal: &Value) -> Option<i64> {
    match goal {
        Value::Int(points) => Some(*points),
        Value::Symbol(digits) => digits.parse().ok(),
        _ => None,
    }
}

/// A seat's points in any state: its lowest goal, or 0. Playouts take this even at the end, so
/// that a sheet's lapse in a position that is merely imagined stops no match.
#[inline(always)]
pub fn points<'a>(goals: impl IntoIterator<Item = &'a Value>) -> i64 {
    goals.into_iter().find_map(points_of).unwrap_or(0)
}

//! A compiled sheet behind the [`Game`] interface.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use agon_core::{
    Diagnostic, Game, GameInfo, Machine, Move, RuleError, Seat, Source, Value, listed,
};

use crate::Evaluation;
use crate::kif::{self, Expr};
use crate::machine::GdlMachine;
use crate::moves::Moves;
use crate::network::Network;
use crate::rules::{GOAL, LEGAL, ROLE, RelationId, Rules};
use crate::terms::Pattern;
use crate::vocabulary::constant;
use crate::weight::weight;

/// After this many steps by the prover, a game is worth grounding.
const STEPS_BEFORE_GROUNDING: u32 = 1000;

/// What all machines of one game share.
pub struct Sheet {
    pub info: GameInfo,
    pub rules: Arc<Rules>,
    pub moves: Moves,
    network: OnceLock<Option<Arc<Network>>>,
    proved_steps: AtomicU32,
}

pub struct GdlGame(pub Arc<Sheet>);

impl Sheet {
    pub fn new(source: Source, rules: Rules, path: Evaluation) -> Arc<Sheet> {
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
            can_guess: true,
            draws: false,
        };
        let network =
            if path == Evaluation::Prover { OnceLock::from(None) } else { OnceLock::new() };
        let (moves, proved_steps) = Default::default();
        let mut sheet =
            Arc::new(Sheet { info, rules: Arc::new(rules), moves, network, proved_steps });
        let weight = weight(&sheet);
        Arc::get_mut(&mut sheet).expect("the trial is over").info.weight = weight;
        sheet
    }

    /// The network, which is built now if nobody has tried yet.
    pub fn network(&self) -> Option<&Arc<Network>> {
        self.network.get_or_init(|| Network::build(&self.rules, &self.moves).map(Arc::new)).as_ref()
    }

    /// The network if it is there, or has become worth building with `steps` more by the prover.
    pub fn network_after(&self, steps: u32) -> Option<&Arc<Network>> {
        let is_due = self.network.get().is_some()
            || self.proved_steps.fetch_add(steps, Ordering::Relaxed) >= STEPS_BEFORE_GROUNDING;
        is_due.then(|| self.network())?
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

/// GDL's 0 to 100, widened to any goal that a rule spells out.
fn score_range(rules: &Rules) -> (i64, i64) {
    let goal = |clause: usize| match rules.clauses[clause].head.arguments[1] {
        Pattern::Ground(goal) => points_of(&rules.terms.value(goal, &rules.vocabulary)),
        _ => None,
    };
    let goals = rules.definition(GOAL).filter_map(goal);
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

/// The value that `expr` spells. A variable becomes a symbol that starts with `?`.
pub fn value_of(expr: &Expr) -> Result<Value, RuleError> {
    Ok(match expr.term()? {
        (word, []) => constant(&word),
        (name, parts) => {
            Value::Term(name.into(), parts.iter().map(value_of).collect::<Result<_, _>>()?)
        }
    })
}

impl Game for GdlGame {
    fn info(&self) -> &GameInfo {
        &self.0.info
    }

    fn machine(&self) -> Box<dyn Machine> {
        Box::new(GdlMachine::new(self.0.clone()))
    }

    fn prepare(&self) {
        self.0.network();
    }

    fn move_value(&self, mv: Move) -> Value {
        self.0.moves.read(mv, |code| self.0.rules.vocabulary.decode(code)).unwrap_or(Value::Undef)
    }

    fn move_from(&self, value: &Value) -> Option<Move> {
        let mut code = Vec::new();
        self.0.rules.vocabulary.encode(value, &mut code)?;
        Some(self.0.moves.number(&code))
    }

    fn read_move(&self, text: &mut &str) -> Option<Move> {
        let expr = kif::read_first(text).ok()??;
        let mv = self.move_from(&value_of(&expr).ok()?)?;
        *text = &text[expr.span.end as usize..];
        Some(mv)
    }
}

//! A compiled sheet behind the [`Game`] interface.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use agon_core::{
    Diagnostic, Game, GameInfo, Machine, Move, RuleError, Seat, Source, Value, listed,
};

use crate::Path;
use crate::kif::{self, Expr};
use crate::machine::GdlMachine;
use crate::moves::Moves;
use crate::network::Network;
use crate::rules::{GOAL, LEGAL, ROLE, RelationId, Rules};
use crate::terms::Pattern;
use crate::vocabulary::constant;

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
    pub fn new(source: Source, rules: Rules, path: Path) -> Sheet {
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
            weight: rules.weight(),
            has_chance: false,
            has_secrets: false,
            can_guess: true,
            draws: false,
        };
        let network = if path == Path::Prover { OnceLock::from(None) } else { OnceLock::new() };
        let (moves, proved_steps) = Default::default();
        Sheet { info, rules: Arc::new(rules), moves, network, proved_steps }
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

    /// The seat's points, given the goals that hold in a state.
    #[inline]
    pub fn points<'a>(
        &self,
        seat: Seat,
        goals: impl Iterator<Item = &'a Value> + Clone,
        is_end: bool,
    ) -> Result<i64, RuleError> {
        let own = || goals.clone();
        let number = |goal: &Value| match goal {
            Value::Int(points) => Some(*points),
            Value::Symbol(digits) => digits.parse().ok(),
            _ => None,
        };
        let role = &self.info.seats[seat];
        let problem = match (own().count(), own().find_map(number)) {
            (1, Some(points)) => return Ok(points),
            (_, lowest) if !is_end => return Ok(lowest.unwrap_or(0)),
            (0, _) => format!("{role} has no goal"),
            (1, _) => format!("the goal of {role} is `{}`, not a number", listed(own(), 1)),
            _ => format!("{role} has more than one goal: {}", listed(own(), 10)),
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

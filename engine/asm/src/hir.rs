//! Checked rules: names resolved, types known, parameters filled in, conveniences spelt out.

use std::collections::BTreeSet;
use std::sync::Arc;

use agon_core::{Setting, Span, Type, Word};

pub use crate::syntax::ast::Quantifier;

pub type StoredId = usize;
pub type RoutineId = usize;
/// A variable's position in its routine. Parameters come first.
pub type Variable = usize;

/// The functions and actions of a program, which is all that evaluating an expression needs.
#[derive(Debug, Default)]
pub struct Definitions {
    pub stored: Vec<Stored>,
    pub routines: Vec<Routine>,
    /// In a bot, what it may ask of the game.
    pub external: Vec<crate::questions::Question>,
}

/// A function whose values are kept in the state.
#[derive(Debug)]
pub struct Stored {
    pub name: Arc<str>,
    pub span: Span,
    pub parameters: Vec<Type>,
    pub ty: Type,
    /// Gives each location its first value.
    pub initial: RoutineId,
    pub public: bool,
    /// For a hidden function: whether a seat, the last argument, sees a location.
    pub visible: Option<RoutineId>,
    /// It has values during a step only, and is no part of the state.
    pub transient: bool,
}

/// A derived function or an action, for one list of argument types.
#[derive(Debug)]
pub struct Routine {
    pub name: String,
    pub span: Span,
    pub parameters: usize,
    pub variables: Vec<(Arc<str>, Type)>,
    pub result: Type,
    /// `None` while the routine is being checked, or if it has mistakes.
    pub body: Option<Body>,
    /// What the body itself does; see [`Definitions::effects`].
    pub effects: Effects,
}

#[derive(Debug)]
pub enum Body {
    Value(Expr),
    Action(Rule),
}

/// What running some code may do, each with a place where it does.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub reads: BTreeSet<(StoredId, Span)>,
    pub updates: BTreeSet<(StoredId, Span)>,
    pub calls: BTreeSet<RoutineId>,
    pub draws: Option<Span>,
    pub chooses: Option<Span>,
    pub reads_viewer: Option<Span>,
    pub reads_game: Option<Span>,
}

impl Effects {
    /// A place where the code depends on more than its arguments.
    pub fn varies(&self) -> Option<Span> {
        self.reads.first().map(|(_, span)| *span).or(self.reads_viewer).or(self.reads_game)
    }
}

impl Definitions {
    /// Whether the code at `span` reads a controlled function that has values only during a step.
    pub fn reads_a_move(&self, span: Span) -> bool {
        let mut reads = self.routines.iter().flat_map(|routine| &routine.effects.reads);
        reads.any(|(stored, at)| *at == span && self.stored[*stored].transient)
    }

    /// The effects of these routines and of all that they call.
    pub fn effects(&self, roots: impl IntoIterator<Item = RoutineId>) -> Effects {
        let mut all = Effects::default();
        let mut waiting: Vec<RoutineId> = roots.into_iter().collect();
        while let Some(routine) = waiting.pop() {
            let own = &self.routines[routine].effects;
            all.reads.extend(&own.reads);
            all.updates.extend(&own.updates);
            all.draws = all.draws.or(own.draws);
            all.chooses = all.chooses.or(own.chooses);
            all.reads_viewer = all.reads_viewer.or(own.reads_viewer);
            all.reads_game = all.reads_game.or(own.reads_game);
            waiting.extend(own.calls.iter().filter(|callee| all.calls.insert(**callee)));
        }
        all
    }
}

/// A whole game.
#[derive(Debug)]
pub struct Program {
    pub definitions: Definitions,
    pub doc: String,
    pub seat: Type,
    pub seat_range: (usize, usize),
    pub agent: Type,
    pub text: Type,
    pub settings: Vec<Setting>,
    pub fuel: Option<u64>,
    pub controlled: StoredId,
    pub controlled_doc: String,
    pub forfeited: Option<StoredId>,
    pub offered: Vec<Offered>,
    /// Fires one agent, its argument.
    pub fire: RoutineId,
    /// Whether an agent, its argument, is active.
    pub active: RoutineId,
    /// The set of agents that fire next if they are active.
    pub acting: RoutineId,
    pub after_step: RoutineId,
    pub init: Vec<RoutineId>,
    pub invariants: Vec<(RoutineId, Option<String>)>,
    pub legal: Option<RoutineId>,
    /// The set of a seat's legal moves, if there is a `legal` and moves are few enough for sets.
    pub legal_moves: Option<RoutineId>,
    pub terminal: RoutineId,
    pub score: RoutineId,
    pub tiebreak: Option<RoutineId>,
    pub ending: Option<RoutineId>,
    pub observer: Option<RoutineId>,
    /// Resets what a seat, its argument, cannot see.
    pub forget: RoutineId,
    pub guess: Option<RoutineId>,
    pub scenarios: Vec<Scenario>,
}

/// A whole bot.
#[derive(Debug)]
pub struct BotProgram {
    pub definitions: Definitions,
    pub init: Vec<RoutineId>,
    pub decide: RoutineId,
    /// Where the bot's update of its controlled function lands.
    pub chosen_move: StoredId,
}

/// A function that bots can call.
#[derive(Debug)]
pub struct Offered {
    pub function: agon_core::Function,
    pub routine: RoutineId,
    pub visible: Option<RoutineId>,
}

#[derive(Debug)]
pub struct Scenario {
    pub title: String,
    pub parts: Vec<ScenarioPart>,
}

#[derive(Debug)]
pub enum ScenarioPart {
    Given(RoutineId),
    Move(Span, Vec<RoutineId>),
    Play(agon_core::Play),
    /// An `allow` or a `forbid`.
    Restrict {
        span: Span,
        allows: bool,
        moves: Vec<RoutineId>,
    },
    /// A condition, and for a comparison its left side, to show when it fails.
    Expect(RoutineId, Vec<RoutineId>),
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    pub ty: Type,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Constant(Vec<Word>),
    Undef,
    Variable(Variable),
    Viewer,
    Read(StoredId, Vec<Expr>),
    Call(RoutineId, Vec<Expr>),
    External(usize, Vec<Expr>),
    Tuple(Vec<Expr>),
    Field(Box<Expr>, usize),
    /// The same value, which must be of this expression's type.
    Fit(Box<Expr>),
    /// An enum member's position plus an offset, as a value of this expression's type.
    Shift(Box<Expr>, i64),
    Not(Box<Expr>),
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    Equal(Box<Expr>, Box<Expr>),
    Less(Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Let(Variable, Box<Expr>, Box<Expr>),
    /// The end of a `case` that has no arm for this value.
    NoCase(Box<Expr>),
    Quantified(Quantifier, Binders, Box<Expr>),
    /// The set of all values of the element type.
    Everything,
    Range(Box<Expr>, Box<Expr>),
    Set(Vec<Expr>),
    Filter(Variable, Box<Expr>, Box<Expr>),
    Image(Binders, Box<Expr>),
    Combine(SetOperator, Box<Expr>, Box<Expr>),
    In(Box<Expr>, Box<Expr>),
    Count(Box<Expr>),
    /// A set's greatest element if the flag is set, else its least.
    Extreme(bool, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOperator {
    Union,
    Intersection,
    Difference,
}

#[derive(Clone, Debug)]
pub struct Binders {
    pub variables: Vec<(Variable, Expr)>,
    pub guard: Option<Box<Expr>>,
}

#[derive(Debug)]
pub struct Rule {
    pub span: Span,
    pub kind: RuleKind,
}

#[derive(Debug)]
pub enum RuleKind {
    Block(Vec<Rule>),
    Update(Change, StoredId, Vec<Expr>, Expr),
    Call(RoutineId, Vec<Expr>),
    Draw(Arc<str>, Vec<(Arc<str>, Expr)>),
    If(Expr, Box<Rule>, Box<Rule>),
    Let(Variable, Expr, Box<Rule>),
    Forall(Binders, Box<Rule>),
    Choose(Binders, Box<Rule>, Box<Rule>),
    Seq(Vec<Rule>),
    While(Expr, Box<Rule>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Assign,
    Insert,
    Remove,
}

impl ScenarioPart {
    pub fn routines(&self) -> Vec<RoutineId> {
        match self {
            ScenarioPart::Given(rule) => vec![*rule],
            ScenarioPart::Move(_, moves) | ScenarioPart::Restrict { moves, .. } => moves.clone(),
            ScenarioPart::Play(_) => Vec::new(),
            ScenarioPart::Expect(condition, sides) => [&[*condition], &sides[..]].concat(),
        }
    }
}

impl Binders {
    pub fn parts(&self) -> impl Iterator<Item = &Expr> {
        self.variables.iter().map(|(_, domain)| domain).chain(self.guard.as_deref())
    }
}

impl Expr {
    /// The expressions directly inside this one.
    pub fn parts(&self) -> Vec<&Expr> {
        use ExprKind::*;
        match &self.kind {
            Constant(_) | Undef | Variable(_) | Viewer | Everything => Vec::new(),
            Read(_, list) | Call(_, list) | External(_, list) | Tuple(list) | Set(list) => {
                list.iter().collect()
            }
            Field(a, _) | Fit(a) | Shift(a, _) | Not(a) | NoCase(a) | Count(a) | Extreme(_, a) => {
                vec![a]
            }
            Arithmetic(_, a, b)
            | Equal(a, b)
            | Less(a, b)
            | And(a, b)
            | Or(a, b)
            | Let(_, a, b)
            | Range(a, b)
            | Filter(_, a, b)
            | Combine(_, a, b)
            | In(a, b) => vec![a, b],
            If(a, b, c) => vec![a, b, c],
            Quantified(_, binders, body) | Image(binders, body) => {
                binders.parts().chain([&**body]).collect()
            }
        }
    }

    /// The variables that this expression itself introduces.
    pub fn binds(&self) -> Vec<Variable> {
        match &self.kind {
            ExprKind::Let(variable, ..) | ExprKind::Filter(variable, ..) => vec![*variable],
            ExprKind::Quantified(_, binders, _) | ExprKind::Image(binders, _) => {
                binders.variables.iter().map(|(variable, _)| *variable).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Rule {
    pub fn skip(span: Span) -> Rule {
        Rule { span, kind: RuleKind::Block(Vec::new()) }
    }

    /// The expressions and rules directly inside this one.
    pub fn parts(&self) -> (Vec<&Expr>, Vec<&Rule>) {
        use RuleKind::*;
        match &self.kind {
            Block(rules) | Seq(rules) => (Vec::new(), rules.iter().collect()),
            Update(_, _, arguments, value) => {
                (arguments.iter().chain([value]).collect(), Vec::new())
            }
            Call(_, arguments) => (arguments.iter().collect(), Vec::new()),
            Draw(_, attributes) => {
                (attributes.iter().map(|(_, value)| value).collect(), Vec::new())
            }
            If(condition, then, otherwise) => (vec![condition], vec![then, otherwise]),
            Let(_, value, body) | While(value, body) => (vec![value], vec![body]),
            Forall(binders, body) => (binders.parts().collect(), vec![body]),
            Choose(binders, body, none) => (binders.parts().collect(), vec![body, none]),
        }
    }
}

//! A game's properties, as data.

use crate::{Source, Span, Type, Value};

/// What is known about a game without running it.
#[derive(Clone, Debug)]
pub struct GameInfo {
    /// The rules with every module that they use.
    pub source: Source,
    /// The comment at the head of the rules.
    pub doc: String,
    pub seats: Vec<String>,
    /// The fewest and the most seats that the rules allow.
    pub seat_range: (usize, usize),
    pub settings: Vec<Setting>,
    /// The name under which a bot sets its move.
    pub controlled: String,
    pub controlled_doc: String,
    /// If moves have a type, a [`Move`](crate::Move) is an ordinal of it. GDL's have none.
    pub move_type: Option<Type>,
    /// What bots may call. GDL has facts only.
    pub functions: Vec<Function>,
    /// The game's own default for the fuel of one decision.
    pub fuel: Option<u64>,
    /// The fuel that one simulated step costs. It depends on the rule text alone.
    pub weight: u64,
    /// The lowest and highest points that the rules claim to give, if they make such a claim.
    pub score_range: Option<(i64, i64)>,
    pub has_chance: bool,
    /// Whether some of the state is kept from some seat.
    pub has_secrets: bool,
    /// Whether the scores could give such a secret away.
    pub has_secret_scores: bool,
    /// Whether [`Machine::guess`](crate::Machine::guess) can fill in those secrets.
    pub can_guess: bool,
    /// Whether the rules draw a scene.
    pub draws: bool,
    /// The rule agents, those of seats first. GDL has none.
    pub agents: Vec<String>,
    /// The updates that a step could fire, as a trace reports them.
    pub updates: Vec<Span>,
    /// The definitions that end a match and score it. GDL has none, as its state decides which hold.
    pub end_rules: Vec<Span>,
}

impl GameInfo {
    pub fn name(&self) -> &str {
        self.source.name()
    }
}

/// A parameter of the rules and its value in this game.
#[derive(Clone, Debug)]
pub struct Setting {
    pub name: String,
    pub doc: String,
    pub ty: Type,
    pub value: Value,
}

/// A function of the rules that bots may read.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub doc: String,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    /// The result depends on the arguments alone, so callers may remember it.
    pub is_static: bool,
    /// A seat sees the result only under a condition.
    pub is_hidden: bool,
    /// The fuel that working it out costs. It depends on the rule text alone.
    pub weight: u64,
    /// Working it out may also run up [loop fuel](crate::WorkMeter::take_loop_fuel).
    pub is_metered: bool,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
}

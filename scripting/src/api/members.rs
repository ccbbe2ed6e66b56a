//! The names on `game`.

use agon_core::{GameInfo, closest, listed};

use super::{Api, Refusal};

/// Something that a bot reads or calls on `game`, or on a state forked from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Member {
    /// A position in [`GameInfo::functions`].
    Function(usize),
    Builtin(Builtin),
}

/// What the reference says about a [`Builtin`].
#[derive(Debug)]
pub struct BuiltinInfo {
    pub builtin: Builtin,
    pub name: &'static str,
    /// `None` for a field. A parameter that ends in `?` is optional.
    pub parameters: Option<&'static [&'static str]>,
    pub doc: &'static str,
}

macro_rules! builtins {
    ($($builtin:ident $name:literal $(($($parameter:literal),*))? : $doc:literal,)*) => {
        /// A member that every game has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Builtin { $(#[doc = $doc] $builtin),* }

        /// Every [`Builtin`], in order.
        pub const BUILTINS: &[BuiltinInfo] = &[$(BuiltinInfo {
            builtin: Builtin::$builtin,
            name: $name,
            parameters: builtins!(@parameters $([$($parameter),*])?),
            doc: $doc,
        }),*];
    };
    (@parameters) => { None };
    (@parameters $list:tt) => { Some(&$list) };
}

builtins! {
    Me "me": "Your seat.",
    Seats "seats": "All seats, in order.",
    Move "move": "Your move. Assign to it; the last accepted value stands.",
    Legal "legal"("seat?"): "The legal moves of the seat whose turn it is, or of the one given.",
    RandomMove "randomMove"("seat?"): "One of those moves, at random.",
    Turn "turn": "The seat to choose a move: you in `game`, nobody at the end.",
    Acting "acting": "All seats that move in the next step.",
    Terminal "terminal": "Whether the match is over.",
    Score "score"("seat?"): "A seat's score, by default yours.",
    Fork "fork"(): "A copy of the state to look ahead from, with a guess for what you cannot see.",
    After "after"("move..."): "The state after the move of `turn`, or one for each acting seat.",
    Hash "hash"(): "An integer that is the same for equal states.",
    Playouts "playouts"("count?", "steps?"): "Each seat's mean score over random playouts.",
    Fuel "fuel": "The fuel that is left for this decision.",
    MatchFuel "matchFuel": "The fuel that is left for the whole match, if that is limited.",
    Step "step": "The number of the step being decided, from 1.",
    IsLegal "isLegal"("move"): "Whether the seat whose turn it is may make this move.",
    Facts "facts"("pattern..."): "The facts that you see, or those that match the pattern.",
    Holds "holds"("pattern..."): "Whether some fact matches the pattern.",
    CanSee "canSee"("name", "arguments..."): "Whether you may read that function now.",
    Draw "draw"("kind", "attributes"): "Draws a shape on the board, for the replay's viewer.",
}

impl Builtin {
    pub fn info(self) -> &'static BuiltinInfo {
        &BUILTINS[self as usize]
    }

    /// Bots that play any game rely on these, so they keep their names in every game.
    fn is_fixed(self) -> bool {
        self as usize <= Builtin::Playouts as usize
    }
}

/// The members by name. Of two with one name, the later one gets a `_` in front.
pub(crate) fn of(game: &GameInfo) -> Vec<(String, Member)> {
    let builtins = |fixed| {
        let chosen = BUILTINS.iter().filter(move |info| info.builtin.is_fixed() == fixed);
        chosen.map(|info| (info.name, Member::Builtin(info.builtin)))
    };
    let functions = game.functions.iter().enumerate();
    let functions = functions.map(|(index, function)| (&*function.name, Member::Function(index)));
    let controlled = (game.controlled != "move" && !game.controlled.is_empty())
        .then_some((&*game.controlled, Member::Builtin(Builtin::Move)));
    let mut members: Vec<(String, Member)> = Vec::new();
    for (name, member) in builtins(true).chain(controlled).chain(functions).chain(builtins(false)) {
        let mut name = name.to_owned();
        while members.iter().any(|(taken, _)| *taken == name) {
            name.insert(0, '_');
        }
        members.push((name, member));
    }
    members
}

/// The name on `game` that `name` is probably meant to be.
pub(super) fn meant<'a>(api: &'a Api, name: &str) -> Option<&'a str> {
    closest(name, api.members.iter().map(|(name, _)| name.as_str())).or(match name {
        "apply" | "play" | "next" | "makeMove" | "simulate" => Some("after"),
        "clone" | "copy" => Some("fork"),
        "moves" | "legalMoves" | "actions" => Some("legal"),
        "isTerminal" | "isOver" | "over" => Some("terminal"),
        "self" | "role" | "player" => Some("me"),
        "find" | "match" => Some("facts"),
        _ => None,
    })
}

pub(super) fn unknown(api: &Api, name: &str) -> Refusal {
    let advice = match meant(api, name) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("it has {}", listed(api.members.iter().map(|(name, _)| name), 60)),
    };
    Refusal::error(format!("`game` has no `{}`; {advice}", super::bot_value::short(name)))
}

//! The bot API: everything on `game`, written once for all languages.
//!
//! An [`Api`] knows the names and types of one game, and a [`BotSession`] serves one bot for one
//! match. A language looks up a [`Member`] by name, hands over its own values as [`BotValue`]s, and
//! converts the [`Answer`]. A [`Refusal`] becomes a fault through [`Refusal::stop`].

mod bot_value;
mod call_cache;
mod encoding;
mod facts;
mod forward;
mod known_moves;
mod marks;
mod members;
mod refusal;
mod session;
pub mod tariff;

use std::cell::RefCell;
use std::sync::Arc;

use agon_core::{EnumType, Game, GameInfo, Machine, Move, Type, Value};
pub use bot_value::{BotValue, ValueView, show, text_of};
pub use encoding::{Encoding, EncodingKind, Symbol, Symbols};
pub(crate) use facts::size;
pub(crate) use known_moves::KnownMoves;
pub(crate) use members::of as members_of;
pub use members::{BUILTINS, Builtin, BuiltinInfo, Member};
pub use refusal::Refusal;
use rustc_hash::FxHashMap;
pub use session::{Answer, BotSession};

/// The names and types of one game's `game` object.
pub struct Api {
    game: Arc<dyn Game>,
    members: Vec<(String, Member)>,
    by_name: FxHashMap<String, Member>,
    signatures: Vec<PreparedFunction>,
    symbols: Symbols,
    seat: Encoding,
    move_encoding: Option<Encoding>,
    call_cache: RefCell<call_cache::CallCache>,
    /// Machines for looking ahead that no session is using.
    spare_machines: RefCell<Vec<Box<dyn Machine>>>,
}

/// A function of the rules, prepared for calls.
struct PreparedFunction {
    parameters: Vec<Encoding>,
    result: Encoding,
    is_static: bool,
    is_metered: bool,
    fuel: u64,
}

impl Api {
    pub fn new(game: Arc<dyn Game>) -> Api {
        let info = game.info();
        let mut symbols = Symbols::default();
        let members = info.seats.iter().map(|seat| seat.as_str().into()).collect();
        let seat =
            symbols.encoding(&Type::Enum(Arc::new(EnumType { name: "Seat".into(), members })));
        let move_encoding = info.move_type.as_ref().map(|ty| symbols.encoding(ty));
        let signature = |function: &agon_core::Function| PreparedFunction {
            parameters: function
                .parameters
                .iter()
                .map(|parameter| symbols.encoding(&parameter.ty))
                .collect(),
            result: symbols.encoding(&function.result),
            is_static: function.is_static && !function.is_hidden,
            is_metered: function.is_metered,
            fuel: tariff::function_call(function),
        };
        let signatures = info.functions.iter().map(signature).collect();
        let members = members::of(info);
        let by_name = members.iter().cloned().collect();
        let (call_cache, spare_machines) = Default::default();
        Api {
            game,
            members,
            by_name,
            signatures,
            symbols,
            seat,
            move_encoding,
            call_cache,
            spare_machines,
        }
    }

    pub fn game(&self) -> &dyn Game {
        &*self.game
    }

    pub fn info(&self) -> &GameInfo {
        self.game.info()
    }

    /// Every name on `game`.
    pub fn members(&self) -> &[(String, Member)] {
        &self.members
    }

    pub fn find(&self, name: &str) -> Option<Member> {
        self.by_name.get(name).copied()
    }

    /// What `name` stands for, or the error that suggests another.
    pub fn member(&self, name: &str) -> Result<Member, Refusal> {
        self.find(name).ok_or_else(|| members::unknown(self, name))
    }

    /// Whether the member is read as `game.name`, and not called.
    pub fn is_field(&self, member: Member) -> bool {
        match member {
            Member::Function(index) => self.signatures[index].parameters.is_empty(),
            Member::Builtin(builtin) => builtin.info().parameters.is_none(),
        }
    }

    /// Whether the member is a field that keeps its value for a whole match.
    pub fn is_constant(&self, member: Member) -> bool {
        self.is_field(member) && self.is_static(member)
    }

    /// Whether the member gives the same for the same arguments throughout a match.
    pub fn is_static(&self, member: Member) -> bool {
        match member {
            Member::Function(index) => self.signatures[index].is_static,
            Member::Builtin(builtin) => matches!(builtin, Builtin::Me | Builtin::Seats),
        }
    }

    /// Whether the member gives a list, which the bot may change, and not a read-only value.
    pub fn is_list(&self, member: Member) -> bool {
        match member {
            Member::Function(index) => {
                matches!(self.signatures[index].result.kind, EncodingKind::Set(_))
            }
            Member::Builtin(builtin) => {
                matches!(
                    builtin,
                    Builtin::Seats | Builtin::Acting | Builtin::Legal | Builtin::Facts
                )
            }
        }
    }

    /// The members of enums and the names of fields that the game's types use.
    pub fn symbols(&self) -> &Symbols {
        &self.symbols
    }

    /// The encoding of moves, whose numbers are its ordinals. Moves without one are [terms](Api::term).
    pub fn move_encoding(&self) -> Option<&Encoding> {
        self.move_encoding.as_ref()
    }

    /// A move that has no encoding, as a bot sees it.
    pub fn term(&self, mv: Move) -> Value {
        facts::with_numbers(self.game.move_value(mv))
    }
}

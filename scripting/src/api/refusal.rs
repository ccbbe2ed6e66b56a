//! Why a use of `game` has no answer, and the wording of limits that all languages share.

use agon_core::{FaultKind, Place, Stop, Turn};

use super::tariff;

/// An error to raise in the bot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(Box<(FaultKind, String)>);

impl Refusal {
    #[cold]
    fn new(kind: FaultKind, text: impl Into<String>) -> Refusal {
        Refusal(Box::new((kind, text.into())))
    }

    /// A mistake that is no fault if the bot catches it.
    pub fn error(message: impl Into<String>) -> Refusal {
        Refusal::new(FaultKind::Error, message)
    }

    pub fn fuel() -> Refusal {
        Refusal::new(FaultKind::Fuel, "")
    }

    pub fn memory() -> Refusal {
        Refusal::new(FaultKind::Memory, "")
    }

    /// The bot tried to change a record, a term or a state that it was handed.
    pub fn read_only() -> Refusal {
        Refusal::forbidden("this value belongs to the game and cannot be changed; make a new one")
    }

    pub(super) fn forbidden(message: impl Into<String>) -> Refusal {
        Refusal::new(FaultKind::Forbidden, message)
    }

    pub(super) fn illegal(shown: String) -> Refusal {
        Refusal::new(FaultKind::Illegal, shown)
    }

    pub fn kind(&self) -> FaultKind {
        self.0.0
    }

    /// The words of an [error](Refusal::error).
    pub fn message(&self) -> &str {
        &self.0.1
    }

    /// The fuel that raising it costs. The message for an illegal move lists the legal ones.
    pub fn price(&self, turn: &mut Turn<'_>) -> u64 {
        let mut moves = Vec::new();
        if self.kind() == FaultKind::Illegal {
            turn.legal(&mut moves);
        }
        tariff::REFUSAL + 2 * tariff::move_list(turn.game().info(), moves.len())
    }

    /// The error at a place in the bot. Call this at once: it has the referee record `illegal` and
    /// `forbidden`, which count even if the bot catches them.
    pub fn stop(self, turn: &mut Turn<'_>, place: Option<Place>) -> Stop {
        let (kind, text) = *self.0;
        let message = match kind {
            FaultKind::Illegal => return turn.refuse_move(&text, place),
            FaultKind::Forbidden => return turn.forbid(text, place),
            FaultKind::Fuel => out_of_fuel(turn),
            FaultKind::Memory => {
                format!("out of memory: a bot may hold {} MB", turn.limits().memory >> 20)
            }
            FaultKind::Load | FaultKind::Error => text,
        };
        Stop::new(kind, place, message)
    }
}

fn out_of_fuel(turn: &Turn<'_>) -> String {
    let limits = turn.limits();
    match limits.match_fuel {
        Some(cap) if turn.budget() < limits.fuel => {
            format!("out of fuel: the match's {cap} units are used up")
        }
        _ if turn.step() == 0 => {
            format!("out of fuel while starting, after {} units; is a loop endless?", limits.fuel)
        }
        _ => format!(
            "out of fuel after {} units, with no move set; assign a move before a long search",
            limits.fuel
        ),
    }
}

//! Who is shown what. The page, the SVG picture and the terminal all ask here.

use agon_core::{GameInfo, Seat};

/// Who a match is shown to. A page holds nothing that its audience may not see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// The authors of all the bots, who see every view and every bot's output.
    Authors,
    /// Anybody. They see every view, and each bot's fuel and kinds of fault, but no bot's output.
    Public,
    /// The author of one seat's bot, who sees that seat's view and that bot's output.
    Seat(Seat),
    /// Anybody who is to follow one seat. They see its view, and no bot's output.
    PublicSeat(Seat),
}

impl Audience {
    /// The author of the seat's bot or, for the referee's view, all the authors.
    pub fn of_view(viewer: Option<Seat>) -> Audience {
        viewer.map_or(Audience::Authors, Audience::Seat)
    }

    /// The seat whose view is the only one that they get.
    pub fn seat(self) -> Option<Seat> {
        match self {
            Audience::Authors | Audience::Public => None,
            Audience::Seat(seat) | Audience::PublicSeat(seat) => Some(seat),
        }
    }

    /// Whether they see the log, marks and fault messages of this seat's bot.
    pub fn sees_output_of(self, seat: Seat) -> bool {
        self == Audience::Authors || self == Audience::Seat(seat)
    }

    /// Whether they see the fuel of this seat's bot, and when and how it faulted.
    pub fn sees_fuel_and_faults_of(self, seat: Seat) -> bool {
        self.seat().is_none_or(|own| own == seat)
    }

    /// Whether they see what could give a secret away: all moves, the rules that fired, and the
    /// message if the rules failed. The end of a match reveals none of these.
    pub fn sees_all_moves(self, info: &GameInfo) -> bool {
        self.seat().is_none() || !info.has_secrets
    }

    /// Whether they see the scores before the match is over.
    pub fn sees_running_scores(self, info: &GameInfo) -> bool {
        self.seat().is_none() || !info.has_secret_scores
    }
}

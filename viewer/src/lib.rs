//! Shows matches: as a scene, as a web page and as an SVG picture. It knows no game.

mod page;
pub mod scene;
mod svg;

use agon_core::{Game, GameInfo, Machine, Playback, PlaybackError, Record, Seat};
pub use page::{Audience, Page, PageBuilder, last_step};
use scene::BoardLayout;
pub use scene::{drawing_problems, mark_problems};
pub use svg::svg;

/// Whether `viewer` may be shown the scores and what other seats' bots say. Until a game with
/// secrets is over, those could give them away.
pub fn sees_all(info: &GameInfo, machine: &dyn Machine, viewer: Option<Seat>) -> bool {
    viewer.is_none() || !info.has_secrets || machine.is_terminal()
}

/// Verifies `record`, and learns from some of its states where the game's facts go on a board.
pub fn survey(
    game: &dyn Game,
    machine: &mut dyn Machine,
    record: &Record,
) -> Result<BoardLayout, PlaybackError> {
    Playback::verify(game, machine, record)?;
    let mut layout = BoardLayout::from_random_play(game);
    // The record is sound, so an error from here on is the fault of the rules that ends it.
    if !game.info().draws
        && let Ok(mut playback) = Playback::new(game, machine, record)
    {
        let stride = record.steps / 300 + 1;
        loop {
            if playback.step().is_multiple_of(stride) || playback.step() == record.steps {
                layout.observe(&playback.machine().facts(None).unwrap_or_default());
            }
            if !playback.advance(None).unwrap_or(false) {
                break;
            }
        }
    }
    Ok(layout)
}

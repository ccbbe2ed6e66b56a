//! Writes replays that show the logs of one seat, or of none.

use agon_core::{Record, Replay, Seat};
use agon_viewer::Audience;
use rayon::prelude::*;

use super::ReportError;
use super::pages::Pages;

pub const PAGE: &str = "html";
pub const FILE: &str = "replay";

/// A replay to be written.
pub struct ReplayFile {
    /// It ends in [`PAGE`] or [`FILE`].
    pub path: String,
    pub record: Record,
    /// Whose log, marks and fault messages stay in.
    pub seat: Option<Seat>,
}

pub fn write_all(pages: &Pages<'_>, files: &[ReplayFile]) -> Result<(), ReportError> {
    let (game, output) = (pages.overview.game, pages.output);
    let write = |ReplayFile { path, record, seat }: &ReplayFile| {
        if path.ends_with(PAGE) {
            let audience = seat.map_or(Audience::Public, Audience::Seat);
            let inputs = (&game.info().source, record, seat);
            return output
                .render(path, &inputs, || Ok(agon_runner::page(game, record, audience)?.html));
        }
        let record = with_only(record, *seat);
        output.write(path, Replay { source: game.info().source.clone(), record }.to_bytes_quickly())
    };
    files.par_iter().try_for_each(write)
}

fn with_only(record: &Record, own: Option<Seat>) -> Record {
    let mut record = record.clone();
    for (_, seat) in record.seats.iter_mut().enumerate().filter(|(at, _)| Some(*at) != own) {
        seat.log.clear();
        seat.marks.clear();
        for fault in &mut seat.faults {
            (fault.place, fault.message) = (None, String::new());
        }
    }
    record
}

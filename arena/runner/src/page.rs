//! Makes a match's page on several cores.

use agon_core::{Game, PlaybackError, Record};
use agon_viewer::{Audience, Page, PageBuilder};
use rayon::prelude::*;

/// Each part plays the match from its start, so more parts than this gain little.
const MAX_PARTS: usize = 8;

/// Verifies `record` and makes its page.
pub fn page(game: &dyn Game, record: &Record, audience: Audience) -> Result<Page, PlaybackError> {
    let builder = PageBuilder::new(game, record, audience)?;
    crate::start_thread_pool(crate::cores());
    // On one of the pool's own threads, other pages keep the other cores busy.
    let cores = rayon::current_thread_index().map_or_else(rayon::current_num_threads, |_| 1);
    let parts = builder.parts(cores.min(MAX_PARTS)).into_par_iter();
    let rendered: Vec<_> = parts.flat_map_iter(|part| builder.render(part)).collect();
    Ok(builder.finish(&rendered))
}

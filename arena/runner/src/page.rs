//! Makes a match's page on several cores.

use agon_core::{Game, PlaybackError, Record};
use agon_viewer::{Audience, Page, PageBuilder};

/// Each part plays the match from its start, so more parts than this gain little.
const MAX_PARTS: usize = 8;

/// Verifies `record` and makes its page.
pub fn page(game: &dyn Game, record: &Record, audience: Audience) -> Result<Page, PlaybackError> {
    let builder = PageBuilder::new(game, record, audience)?;
    let parts = builder.parts(crate::cores().min(MAX_PARTS));
    let rendered = crate::parallel::map(&parts, |part| builder.render(part.clone()));
    Ok(builder.finish(&Vec::from_iter(rendered.into_iter().flatten())))
}

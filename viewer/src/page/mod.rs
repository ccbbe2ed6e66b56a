//! A match as one web page that needs nothing else.
//!
//! The page runs no rules: every step is worked out here and packed into it. All that users wrote
//! travels as Base64, so none of it is ever read as markup.

mod chunk;
mod deltas;
mod render;
mod summary;

use std::io::Write;
use std::ops::Range;

use agon_core::{Fact, Game, PlaybackError, Record};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use indexmap::IndexSet;
use render::PackedChunk;
pub use render::last_step;

use crate::scene::{BoardLayout, DrawingProblem};
use crate::{Audience, ScoreDisplay};

const CHUNK_STEPS: u32 = 256;

pub struct Page {
    pub html: String,
    /// What the rules or the bots could not draw. The page shows these too.
    pub warnings: Vec<String>,
}

impl Page {
    /// The page, paused at `step` unless its address names another.
    pub fn opening_at(self, step: Option<u32>) -> Page {
        let Some(step) = step else { return self };
        let html = self.html.replacen("<body>", &format!("<body data-step=\"{step}\">"), 1);
        Page { html, ..self }
    }
}

/// Why a match ended and scored as it did, which only its rule language can say.
#[derive(Default)]
pub struct EndExplanation {
    /// A few words, for rules that give none themselves.
    pub cause: Option<String>,
    pub rules: Vec<EndRule>,
}

pub struct EndRule {
    /// A position among the files of the rules.
    pub file: usize,
    /// From 1.
    pub line: usize,
    pub proof: Option<String>,
}

/// Makes the page of a match in parts, which the caller may spread over threads.
pub struct PageBuilder<'a> {
    game: &'a dyn Game,
    record: &'a Record,
    audience: Audience,
    layout: BoardLayout,
    scores: ScoreDisplay,
    final_facts: Option<Vec<Fact>>,
}

impl<'a> PageBuilder<'a> {
    /// Verifies `record`.
    pub fn new(
        game: &'a dyn Game,
        record: &'a Record,
        audience: Audience,
    ) -> Result<Self, PlaybackError> {
        let mut machine = game.machine();
        let layout = BoardLayout::of_match(game, &mut *machine, record, audience.seat())?;
        let has_ended = !record.rules_failed() && machine.is_terminal();
        let final_facts = has_ended.then(|| machine.facts(audience.seat())).transpose()?;
        let scores = ScoreDisplay::of(game);
        Ok(PageBuilder { game, record, audience, layout, scores, final_facts })
    }

    /// The last state as the audience sees it, if the rules ended the match there.
    pub fn final_facts(&self) -> Option<&[Fact]> {
        self.final_facts.as_deref()
    }

    /// Divides the work into at most this many parts.
    pub fn parts(&self, most: usize) -> Vec<Range<u32>> {
        let count = last_step(self.record) / CHUNK_STEPS + 1;
        let share = count.div_ceil(most as u32);
        (0..count).step_by(share as usize).map(|first| first..count.min(first + share)).collect()
    }

    pub fn render(&self, part: Range<u32>) -> Vec<PackedChunk> {
        render::render_chunks(self, part)
    }

    /// The page, from what every part rendered, in order. `#step=12&view=SEAT` after its address
    /// opens a step.
    pub fn finish(&self, chunks: &[PackedChunk], end: &EndExplanation) -> Page {
        let problems: IndexSet<&DrawingProblem> =
            chunks.iter().flat_map(|chunk| &chunk.problems).collect();
        let problems = Vec::from_iter(problems);
        let steps: Vec<_> = chunks.iter().flat_map(|chunk| &chunk.steps).collect();
        let summary = summary::summary(self, &steps, &problems, end);
        let summary = packed(summary.to_string().as_bytes());

        let blocks = [&summary].into_iter().chain(chunks.iter().map(|chunk| &chunk.packed));
        let data: String =
            blocks.flat_map(|text| ["<script type=\"text/plain\">", text, "</script>\n"]).collect();
        let html = agon_web::VIEWER.html.replacen("<!-- data -->", &data, 1);
        Page { html, warnings: problems.iter().map(|problem| problem.text.clone()).collect() }
    }
}

/// Base64 of zlib's format, which browsers unpack under the name `deflate`.
fn packed(json: &[u8]) -> String {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(6));
    let bytes = encoder.write_all(json).and_then(|()| encoder.finish());
    BASE64_STANDARD.encode(bytes.expect("writing to memory cannot fail"))
}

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

use agon_core::{Game, PlaybackError, Record, Seat};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use render::PackedChunk;
pub use render::last_step;

use crate::scene::BoardLayout;

const CHUNK_STEPS: u32 = 256;

macro_rules! web {
    ($($name:literal),*) => { [$(include_str!(concat!("../../../web/src/", $name))),*] };
}

/// The page's modules, each after those that it imports.
const MODULES: &[&str] = &web![
    "dom.js",
    "film.js",
    "space.js",
    "motion.js",
    "flat.js",
    "meshes.js",
    "orbit.js",
    "solid.js",
    "facts.js",
    "stage.js",
    "timeline.js",
    "inspector.js",
    "rules.js",
    "player.js",
    "watch.js",
    "main.js"
];

/// The page's style sheets. Later ones override earlier ones.
const STYLES: &[&str] = &web![
    "style/base.css",
    "style/seats.css",
    "style/stage.css",
    "style/timeline.css",
    "style/panels.css",
    "style/layout.css"
];

/// Whose logs, marks and fault messages a page shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Everybody's.
    Authors,
    /// Those of one seat.
    Seat(Seat),
    /// Nobody's. It still shows when a bot faulted, and the fault's kind.
    Public,
}

impl Audience {
    fn reads(self, seat: Seat) -> bool {
        self == Audience::Authors || self == Audience::Seat(seat)
    }
}

pub struct Page {
    pub html: String,
    /// What the rules or the bots could not draw. The page shows these too.
    pub warnings: Vec<String>,
}

impl Page {
    /// The page, paused at `step` and with the view of `seat`, unless its address says otherwise.
    pub fn opening_at(self, step: Option<u32>, seat: Option<Seat>) -> Page {
        let step = step.map(|step| format!(" data-step=\"{step}\"")).unwrap_or_default();
        let seat = seat.map(|seat| format!(" data-seat=\"{seat}\"")).unwrap_or_default();
        Page { html: self.html.replacen("<body>", &format!("<body{step}{seat}>"), 1), ..self }
    }
}

/// Makes the page of a match in parts, which the caller may spread over threads.
pub struct PageBuilder<'a> {
    game: &'a dyn Game,
    record: &'a Record,
    audience: Audience,
    layout: BoardLayout,
}

impl<'a> PageBuilder<'a> {
    /// Verifies `record`.
    pub fn new(
        game: &'a dyn Game,
        record: &'a Record,
        audience: Audience,
    ) -> Result<Self, PlaybackError> {
        let layout = super::survey(game, &mut *game.machine(), record)?;
        Ok(PageBuilder { game, record, audience, layout })
    }

    /// Divides the work into at most this many parts.
    pub fn parts(&self, most: usize) -> Vec<Range<u32>> {
        let count = last_step(self.record) / CHUNK_STEPS + 1;
        let share = count.div_ceil(most as u32);
        (0..count).step_by(share as usize).map(|first| first..count.min(first + share)).collect()
    }

    pub fn render(&self, part: Range<u32>) -> Vec<PackedChunk> {
        render::render_chunks(self.game, self.record, &self.layout, self.audience, part)
    }

    /// The page, from what every part rendered, in order. `#step=12&view=SEAT` after its address
    /// opens a step.
    pub fn finish(self, chunks: &[PackedChunk]) -> Page {
        let PageBuilder { game, record, audience, .. } = self;
        let problems = chunks.iter().flat_map(|chunk| chunk.problems.iter().cloned());
        let warnings = Vec::from_iter(indexmap::IndexSet::<String>::from_iter(problems));
        let moments: Vec<_> = chunks.iter().flat_map(|chunk| &chunk.moments).collect();
        let summary = summary::summary(game.info(), record, audience, &moments, &warnings);
        let summary = packed(summary.to_string().as_bytes());

        let blocks = [&summary].into_iter().chain(chunks.iter().map(|chunk| &chunk.packed));
        let data: String =
            blocks.flat_map(|text| ["<script type=\"text/plain\">", text, "</script>\n"]).collect();
        let [skeleton] = web!["page.html"];
        let html = skeleton
            .replace("<!-- style -->", &format!("<style>\n{}</style>", code(STYLES)))
            .replace(
                "<!-- script -->",
                &format!("<script type=\"module\">\n{}</script>", code(MODULES)),
            )
            .replace("<!-- data -->", &data);
        Page { html, warnings }
    }
}

/// Joins files into one, without comments and indentation. Modules then share one scope, so their
/// imports, each on a line of its own, go too.
fn code(files: &[&str]) -> String {
    let is_code = |line: &&str| {
        !line.is_empty() && !["import ", "//", "/*", "* ", "*/"].iter().any(|s| line.starts_with(s))
    };
    let lines = files.iter().flat_map(|file| file.lines()).map(str::trim).filter(is_code);
    lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect()
}

/// Base64 of zlib's format, which browsers unpack under the name `deflate`.
fn packed(json: &[u8]) -> String {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(6));
    let bytes = encoder.write_all(json).and_then(|()| encoder.finish());
    BASE64_STANDARD.encode(bytes.expect("writing to memory cannot fail"))
}

//! Makes a match's page on several cores.

use agon_core::{Fact, Game, GameInfo, Language, PlaybackError, Record, Span, listed};
use agon_gdl::{Proof, Reason};
use agon_viewer::{Audience, EndExplanation, EndRule, Page, PageBuilder};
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
    let end = builder.final_facts().map(|facts| explain_end(game.info(), facts));
    Ok(builder.finish(&rendered, &end.unwrap_or_default()))
}

/// The rules that end and score a match in this terminal state.
fn explain_end(info: &GameInfo, facts: &[Fact]) -> EndExplanation {
    if info.source.language != Language::Gdl {
        let files = &info.source.files;
        let rule =
            |span: &Span| EndRule { file: span.file as usize, line: span.line(files), proof: None };
        return EndExplanation { cause: None, rules: info.end_rules.iter().map(rule).collect() };
    }
    // A proof that takes too long costs the page its explanation, and nothing else.
    let [terminal, goals] = ["terminal", "(goal ?role ?points)"]
        .map(|question| agon_gdl::why(&info.source, facts, None, question).unwrap_or_default());
    let conditions = terminal.first().into_iter().flat_map(|proof| &proof.premises);
    let cause = listed(conditions.map(|premise| &premise.sentence), 3);
    let rule = |proof: &Proof| match proof.reason {
        Reason::Rule(line) | Reason::Fact(line) => {
            Some(EndRule { file: 0, line, proof: Some(proof.to_string()) })
        }
        _ => None,
    };
    let rules = terminal.iter().chain(&goals).filter_map(rule).collect();
    EndExplanation { cause: (!cause.is_empty()).then_some(cause), rules }
}

//! Writes the bracket's page and a page for each of its matches, under public names.

use std::path::Path;

use agon_core::{Game, Record};
use agon_tournament::Results;
use agon_tournament::knockout::{Bracket, EXTRA_PAIRS};
use agon_viewer::Audience;
use rayon::prelude::*;

use crate::report::{Output, ReportError, Reporter};

/// Where the bracket lies in a tournament's folder.
pub const BRACKET_PAGE: &str = "site/knockout/index.html";
const FOLDER: &str = "site/knockout";
/// The report has a list of its own, so that neither takes the other's files away.
const MANIFEST: &str = ".knockout-files";
/// How many records are held at once.
const RECORDS_AT_ONCE: usize = 16;

impl Reporter {
    /// Returns a note if it had to move files that somebody had edited.
    pub(crate) fn write_knockout(
        &self,
        game: &dyn Game,
        results: &Results,
        bracket: &Bracket,
    ) -> Result<Option<String>, ReportError> {
        self.names().save()?;
        let output = Output::with_manifest(self.folder(), MANIFEST);
        let public = bracket.renamed(|bot| self.names().of(bot).to_owned());
        let matches = Vec::from_iter(public.ties.iter().flat_map(|tie| {
            let path = |number: usize| format!("{FOLDER}/{}-{number}.html", tie.number);
            (1..).map(path).zip(&tie.matches)
        }));
        for some in matches.chunks(RECORDS_AT_ONCE) {
            let records = some.iter().map(|(path, it)| Ok((path, results.knockout_record(it)?)));
            let records: Vec<(&String, Record)> = records.collect::<Result<_, ReportError>>()?;
            records.par_iter().try_for_each(|(path, record)| {
                output.render(path, &(&game.info().source, record), || {
                    Ok(agon_runner::page(game, record, Audience::Public)?.html)
                })
            })?;
        }
        let data = serde_json::json!({
            "title": self.settings().title.as_ref().unwrap_or(&self.settings().game),
            "extra_pairs": EXTRA_PAIRS,
            "best_of": public.best_of,
            "elimination": public.elimination,
            "ties": public.ties,
        });
        // In JSON, this character can only stand inside a string.
        let data = data.to_string().replace('<', "\\u003c");
        let data = format!("<script type=\"application/json\" id=\"data\">{data}</script>");
        output.write(BRACKET_PAGE, agon_web::KNOCKOUT.html.replacen("<!-- data -->", &data, 1))?;
        output.finish(&[FOLDER])
    }
}

/// Takes an earlier knockout out of the site, since its names and its seeding may be out of date.
pub fn remove_pages(folder: &Path) -> Result<Option<String>, ReportError> {
    Output::with_manifest(folder, MANIFEST).finish(&[FOLDER])
}

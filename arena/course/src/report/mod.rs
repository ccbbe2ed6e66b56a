//! All that a tournament leaves behind: a public site, private feedback, grades and data.
//!
//! Each is made afresh from the stored results, so running a finished tournament again plays
//! nothing and brings them up to date.

mod aliases;
mod brief;
mod data;
mod feedback;
mod highlights;
mod map;
mod moodle_feedback;
mod output;
mod overview;
mod pages;
mod public_names;
mod replays;
mod site;
mod tally;

use std::io;
use std::path::{Path, PathBuf};

use agon_core::{Game, PlaybackError};
use agon_tournament::{Results, Standings, StoreError};
use serde::Serialize;

pub use self::aliases::{AliasError, AliasFailure, Aliases};
pub use self::brief::Brief;
pub use self::output::Output;
use self::overview::{BotOverview, TournamentOverview};
use self::pages::Pages;
pub use self::public_names::{ALIASES_FILE, Naming, PublicNames, publishable_name};
use crate::grades::{Grade, Grader, GradesError, Performance};
use crate::intake::Submitter;

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Grades(#[from] GradesError),
    #[error(transparent)]
    Playback(#[from] PlaybackError),
    #[error(transparent)]
    Aliases(#[from] AliasError),
    #[error("cannot write {}: {cause}; no result is lost, so run the command again", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("a page's template is wrong: {0:#}")]
    Template(#[from] minijinja::Error),
}

/// The parts of the site that can name students.
const SITE_PAGES: [&str; 6] = [
    "site/bots",
    "site/replays",
    "site/index.html",
    "site/head-to-head.html",
    "site/standings.csv",
    "site/standings.json",
];

/// Made before the first match, so that a mistake in the rubric or the aliases shows at once.
pub struct Reporter {
    folder: PathBuf,
    brief: Brief,
    names: PublicNames,
    grader: Grader,
}

/// What the teacher should know, beside the standings.
#[derive(Default, Serialize)]
pub struct Report {
    pub late: Vec<String>,
    /// Who sent no bot that could be entered, or one that does not load or never sets a move.
    pub unusable: Vec<Unusable>,
    /// Where things were written, and what is amiss with the grades.
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Unusable {
    pub bot: String,
    pub why: String,
}

impl Reporter {
    pub fn new(folder: &Path, mut brief: Brief) -> Result<Reporter, ReportError> {
        let references: Vec<&str> = brief.references.iter().map(String::as_str).collect();
        let grader = Grader::new(&brief.rubric, &brief.game, &brief.submissions, &references)?;
        grader.apply_worksheet(&mut brief.submissions);
        let naming = Naming::asked(brief.aliases, brief.real_names);
        let (file, key) = (folder.join(ALIASES_FILE), |it: &Submitter| it.name.clone());
        let names = PublicNames::new(&file, key, &brief.submissions, &references, naming)?;
        Ok(Reporter { folder: folder.to_owned(), brief, names, grader })
    }

    pub fn brief(&self) -> &Brief {
        &self.brief
    }

    pub fn write(
        &self,
        game: &dyn Game,
        results: &Results,
        standings: &Standings,
    ) -> Result<Report, ReportError> {
        let overview = TournamentOverview::gather(
            game,
            results,
            standings,
            &self.brief.submissions,
            &self.names,
        )?;
        let with_problem = |submitter: &Submitter| Submitter {
            problem: overview.problem_of(submitter),
            ..submitter.clone()
        };
        let submitters: Vec<Submitter> =
            self.brief.submissions.submitters.iter().map(with_problem).collect();
        let unusable =
            |it: &Submitter| Some(Unusable { bot: it.name.clone(), why: it.problem.clone()? });
        let mut report = Report {
            late: submitters.iter().filter(|it| it.late).map(|it| it.name.clone()).collect(),
            unusable: submitters.iter().filter_map(unusable).collect(),
            notes: Vec::new(),
        };
        let output = Output::open(&self.folder);
        if self.brief.standings_only {
            report.notes.extend(output.finish(&SITE_PAGES)?);
            return Ok(report);
        }
        self.names.save()?;
        let grades = self.grades(&overview, &submitters);
        let exports = self.grader.export(&grades);
        for (name, bytes) in &exports.files {
            output.write(&format!("grades/{name}"), bytes)?;
        }
        data::write(&overview, &submitters, &output)?;
        let title = self.brief.title.clone();
        let pages = Pages::new(
            &overview,
            &output,
            &title.unwrap_or(format!("{} tournament", self.brief.game)),
        );
        site::write(&pages)?;
        feedback::write(&pages, &grades)?;
        let has_moodle_feedback = moodle_feedback::write(&output, &self.grader, &grades)?;
        let kept = output.finish(&SITE_PAGES)?;

        let at = |part: &str| self.folder.join(part).display().to_string();
        report.notes.push(format!("Site, to publish:  {}", at("site/index.html")));
        if !grades.is_empty() {
            let files = exports.files.iter().map(|(name, _)| &name[..]);
            let upload = files.filter(|name| !name.contains('/') && !name.starts_with("grades."));
            report.notes.push(format!("Feedback, private: {}", at("feedback")));
            report.notes.push(format!(
                "Grades:            {}, {}",
                at("grades/grades.csv"),
                self.grader.describe()
            ));
            report.notes.extend(
                upload.map(|name| format!("Grades, to upload: {}", at(&format!("grades/{name}")))),
            );
        }
        if has_moodle_feedback {
            report.notes.push(format!("Feedback, to upload: {}", at(moodle_feedback::FILE)));
        }
        report.notes.push(format!("CSV and JSON:      {}", at("data")));
        report.notes.extend(self.names.note().into_iter().chain(kept).chain(exports.notes));
        Ok(report)
    }

    fn grades<'a>(
        &self,
        overview: &TournamentOverview<'_>,
        submitters: &'a [Submitter],
    ) -> Vec<Grade<'a>> {
        let grade = |submitter: &'a Submitter| {
            let usable = overview.bot_of(submitter).filter(|_| submitter.problem.is_none());
            let Some(BotOverview { standing, place: Some(place), .. }) = usable else {
                return self.grader.grade(submitter, None, None);
            };
            let duels = |other| overview.standings.fit.duels(standing.index, other);
            let performance = Performance {
                matches: standing.matches,
                forfeits: standing.forfeits,
                place: *place,
                field: overview.graded,
                duels_with: &|name| overview.index_of(name).map(duels).unwrap_or_default(),
            };
            self.grader.grade(submitter, Some(standing.rating), Some(&performance))
        };
        submitters.iter().filter(|submitter| !submitter.bundled).map(grade).collect()
    }
}

//! All that a tournament leaves behind: a public site, private feedback, grades and data.
//!
//! Each is made afresh from the stored results, so running a finished tournament again plays
//! nothing and brings them up to date.

mod aliases;
mod data;
mod feedback;
mod grading;
mod highlights;
mod map;
mod moodle_feedback;
mod output;
mod overview;
mod pages;
mod public_names;
mod replays;
mod settings;
mod similar;
mod site;
mod tally;

use std::io;
use std::path::{Path, PathBuf};

use agon_core::{Game, PlaybackError};
use agon_runner::play::RunError;
use agon_tournament::{Results, Standings, StoreError};
use serde::Serialize;

pub use self::aliases::{AliasError, AliasFailure, Aliases};
use self::grading::ClassResults;
pub use self::output::Output;
pub(crate) use self::output::{BUILD, slugs};
use self::overview::{BotOverview, TournamentOverview};
use self::pages::Pages;
pub(crate) use self::pages::{STYLE, templates};
pub use self::public_names::{ALIASES_FILE, Naming, PublicNames, publishable_name};
pub use self::settings::{CourseAliases, ReportSettings};
use crate::grades::{Criteria, Grade, Grader, GradesError};
use crate::intake::Submitter;
use crate::similar::ClassBots;

/// Seeds below this could be found by trying them all against the seeds of published replays.
const GUESSABLE_SEEDS: u128 = 1 << 64;

#[derive(Debug, thiserror::Error)]
pub enum ReportError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Grades(#[from] GradesError),
    #[error(transparent)]
    Positions(#[from] agon_tournament::ladder::LadderError),
    #[error(transparent)]
    Playback(#[from] PlaybackError),
    #[error(transparent)]
    Aliases(#[from] AliasError),
    #[error("cannot write {}: {cause}; no result is lost, so run the command again", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot look for copies: {0}; no result is lost, so run the command again")]
    Similar(#[from] RunError),
    #[error("some grading matches are missing; run the tournament's command again to play them")]
    Ungraded,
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
    settings: ReportSettings,
    names: PublicNames,
    grader: Grader,
    /// `None` after a merge, which has only the results.
    bots: Option<ClassBots>,
}

/// What the matches showed of each submitter, from which grades and pages are made.
pub(crate) struct Assessment<'a> {
    overview: TournamentOverview<'a>,
    class: ClassResults,
    /// With the problems that showed only in play.
    submitters: Vec<Submitter>,
}

/// What the teacher should know, beside the standings.
#[derive(Default, Serialize)]
pub struct Report {
    pub late: Vec<String>,
    /// Who sent no bot that could be entered, or one that does not load or never sets a move.
    pub unusable: Vec<Unusable>,
    /// The grading matches in which the rules failed.
    pub void_in_grading: u64,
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
    pub fn new(folder: &Path, mut settings: ReportSettings) -> Result<Reporter, ReportError> {
        let ReportSettings { rubric, game, submissions, references, ladder, .. } = &settings;
        let references: Vec<&str> = references.iter().map(String::as_str).collect();
        let naming = Naming::asked(settings.aliases, settings.real_names);
        let course = settings.course.as_ref();
        let file = course.map_or(folder.join(ALIASES_FILE), |course| course.file.clone());
        let key = |it: &Submitter| course.map_or(&it.name, |course| &course.keys[&it.name]).clone();
        let names = PublicNames::new(&file, key, submissions, &references, naming)?;
        let grader =
            Grader::new(rubric, game, submissions, ladder, |bot| names.of(bot).to_owned())?;
        if course.is_none() {
            grader.apply_worksheet(&mut settings.submissions);
        }
        Ok(Reporter { folder: folder.to_owned(), settings, names, grader, bots: None })
    }

    /// Makes the report look for copies among these bots.
    pub fn with_bots(self, bots: ClassBots) -> Reporter {
        Reporter { bots: Some(bots), ..self }
    }

    pub fn settings(&self) -> &ReportSettings {
        &self.settings
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn names(&self) -> &PublicNames {
        &self.names
    }

    pub fn criteria(&self) -> &Criteria {
        self.grader.criteria()
    }

    pub fn write(
        &self,
        game: &dyn Game,
        results: &Results,
        standings: &Standings,
    ) -> Result<Report, ReportError> {
        let assessment = self.assess(game, results, standings)?;
        self.publish(&assessment, &self.grades(&assessment))
    }

    pub(crate) fn assess<'a>(
        &'a self,
        game: &'a dyn Game,
        results: &'a Results,
        standings: &'a Standings,
    ) -> Result<Assessment<'a>, ReportError> {
        let overview = TournamentOverview::gather(
            game,
            results,
            standings,
            &self.settings.submissions,
            &self.names,
        )?;
        let class = ClassResults::read(&overview, &self.settings.positions)?;
        let with_problem = |submitter: &Submitter| Submitter {
            problem: class.problem_of(&overview, submitter),
            ..submitter.clone()
        };
        let submitters: Vec<Submitter> =
            self.settings.submissions.submitters.iter().map(with_problem).collect();
        Ok(Assessment { overview, class, submitters })
    }

    /// The rubric's grade for each student, in the order of the submitters.
    pub(crate) fn grades<'a>(&self, assessment: &'a Assessment<'_>) -> Vec<Grade<'a>> {
        let Assessment { overview, class, submitters } = assessment;
        let students = submitters.iter().filter(|it| !it.bundled && !self.settings.standings_only);
        students.map(|student| class.grade(overview, &self.grader, student)).collect()
    }

    /// Writes the report with these grades, which a course may have adjusted or frozen.
    pub(crate) fn publish(
        &self,
        assessment: &Assessment<'_>,
        grades: &[Grade<'_>],
    ) -> Result<Report, ReportError> {
        let Assessment { overview, class, submitters } = assessment;
        let results = overview.results;
        let unusable =
            |it: &Submitter| Some(Unusable { bot: it.name.clone(), why: it.problem.clone()? });
        let mut report = Report {
            late: submitters.iter().filter(|it| it.late).map(|it| it.name.clone()).collect(),
            unusable: submitters.iter().filter_map(unusable).collect(),
            void_in_grading: class.void(),
            notes: Vec::new(),
        };
        let output = Output::open(&self.folder);
        if self.settings.standings_only {
            report.notes.extend(output.finish(&SITE_PAGES)?);
            return Ok(report);
        }
        self.names.save()?;
        let exports = self.grader.export(grades);
        for (name, bytes) in &exports.files {
            output.write(&format!("grades/{name}"), bytes)?;
        }
        data::write(overview, submitters, &output)?;
        let title = self.settings.title.clone();
        let pages = Pages::new(
            overview,
            &output,
            &title.unwrap_or(format!("{} tournament", self.settings.game)),
        );
        let kept = self.settings.kept.as_ref();
        let pages = pages.with_knockout(kept.is_some_and(|it| it.settings.knockout.is_asked_for()));
        let similar = self.bots.as_ref().map(|bots| bots.find_similar(&self.folder)).transpose()?;
        let similar_note = similar::write(similar.as_ref(), &output, &self.folder)?;
        site::write(&pages, similar.as_ref())?;
        feedback::write(&pages, class, grades)?;
        let has_moodle_feedback = moodle_feedback::write(&output, &self.grader, grades)?;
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
                self.criteria().describe()
            ));
            report.notes.extend(
                upload.map(|name| format!("Grades, to upload: {}", at(&format!("grades/{name}")))),
            );
        }
        if has_moodle_feedback {
            report.notes.push(format!("Feedback, to upload: {}", at(moodle_feedback::FILE)));
        }
        report.notes.push(format!("CSV and JSON:      {}", at("data")));
        report.notes.push(similar_note);
        let aliases = self.names.note().filter(|_| self.settings.course.is_none());
        report.notes.extend(aliases.into_iter().chain(kept).chain(exports.notes));
        report.notes.extend(self.settings.rubric.rank.and_then(|_| class.note_on_ranks()));
        if results.plan().ladder.is_some() && results.plan().seed.0 < GUESSABLE_SEEDS {
            report.notes.push(
                "Students could guess so short a --seed, and with it their grading deals. For \
                 grades that count, give one of 30 digits or more."
                    .to_owned(),
            );
        }
        Ok(report)
    }
}

//! Plays an assignment as a class's tournament, and writes its report.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use agon_core::Seed;
use agon_runner::bots::{self, NamedBot};
use agon_tournament::ladder::{files_hash, grading_seed};
use agon_tournament::{Format, Standings};

use super::accounts::Accounts;
use super::{
    Assignment, Course, CourseState, Entrant, Result, RunEvent, StudentGrade, Version, Work,
    student_grades,
};
use crate::intake::{Intake, SubmissionList, Submitter};
use crate::report::{ALIASES_FILE, CourseAliases, Report};
use crate::tournament::{ClassError, ClassTournament, CourseContext, TournamentOptions};

/// An entrant with the version that is graded.
#[derive(Clone, PartialEq)]
pub struct GradedWork {
    pub entrant: Entrant,
    pub version: Option<Version>,
    pub late: bool,
}

impl GradedWork {
    pub fn counted(work: &Work) -> GradedWork {
        let version = work.counted();
        let late = version.is_some_and(|version| work.is_late(version));
        GradedWork { entrant: work.entrant.clone(), version: version.cloned(), late }
    }
}

/// One assignment in one run.
pub struct AssignmentRun<'a> {
    pub course: &'a Course,
    pub state: &'a CourseState,
    pub assignment: &'a Assignment,
    pub accounts: &'a Accounts,
    pub threads: usize,
}

pub struct PlayedAssignment {
    /// With the grading matches.
    pub played_now: u64,
    pub standings: Standings,
    /// The report and the grades in it, if one was written.
    pub written: Option<(Report, Vec<StudentGrade>)>,
    pub notes: Vec<String>,
}

impl AssignmentRun<'_> {
    /// Plays what is missing, and grades `work`. Then it writes a report with the grades that
    /// `choose` makes of those, if it makes any.
    pub fn play(
        &self,
        work: &[GradedWork],
        tell: &mut dyn FnMut(RunEvent<'_>),
        choose: impl FnOnce(Vec<StudentGrade>) -> Result<Option<Vec<StudentGrade>>>,
    ) -> Result<PlayedAssignment> {
        let bots: Vec<_> = work.iter().map(|work| self.bot(work)).collect::<Result<_>>()?;
        let seeds = self.grading_seeds(work, &bots)?;
        let class = self.open(work, &bots, &seeds)?;
        let (tournament, reporter) = (class.tournament(), class.reporter());
        let (game, results) = (&**tournament.game(), tournament.results());
        let plan = results.plan();
        let scheduled = tournament.run(self.threads, |step| tell(RunEvent::Standings(plan, step)));
        let scheduled = scheduled.map_err(ClassError::from)?;
        let graded =
            tournament.run_ladder(self.threads, |step| tell(RunEvent::Grading(plan, step)));
        let played_now = scheduled + graded.map_err(ClassError::from)?;

        let standings = Standings::of(game, results, scheduled).map_err(ClassError::from)?;
        let assessment = reporter.assess(game, results, &standings)?;
        let earned = reporter.grades(&assessment);
        let mut grades = Vec::new();
        let rules = self.keep_rules()?;
        for ((work, earned), (bot, seed)) in work.iter().zip(&earned).zip(bots.iter().zip(&seeds)) {
            let receipt = self.receipt(work, bot.as_ref().zip(*seed), rules.as_deref());
            grades.extend(student_grades::adjusted(self, work, earned, receipt));
        }
        let written = match choose(grades)? {
            None => None,
            Some(mut grades) => {
                let rows = student_grades::rows(self, work, &earned, &mut grades);
                let published = rows.iter().map(|row| {
                    let files = self.attachments(&row.grade, bots[row.work].as_ref())?;
                    Ok(row.as_grade(files))
                });
                let published: Vec<_> = published.collect::<Result<_>>()?;
                Some((reporter.publish(&assessment, &published)?, grades))
            }
        };
        drop(earned);
        drop(assessment);
        let notes = results.take_damage().iter().map(ToString::to_string).collect();
        Ok(PlayedAssignment { played_now, standings, written, notes })
    }

    /// The tournament of `work`, whose report is written already.
    pub fn open_again(&self, work: &[GradedWork]) -> Result<ClassTournament> {
        let bots: Vec<_> = work.iter().map(|work| self.bot(work)).collect::<Result<_>>()?;
        self.open(work, &bots, &self.grading_seeds(work, &bots)?)
    }

    /// Why there is no bot to play, if that is known before it plays.
    fn problem(&self, work: &GradedWork) -> Option<String> {
        let Some(version) = &work.version else { return Some("nothing was handed in".to_owned()) };
        let is_draft = version.download.as_ref().is_some_and(|told| told.draft);
        match is_draft && !self.assignment.settings.rubric.grade_drafts {
            true => Some("it is only a draft, which was never handed in".to_owned()),
            false => version.problem.clone(),
        }
    }

    fn bot(&self, work: &GradedWork) -> Result<Option<NamedBot>> {
        let version = work.version.as_ref().filter(|_| self.problem(work).is_none());
        let bot = version.map(|version| self.course.bot(version)).transpose()?.flatten();
        Ok(bot.map(|bot| bot.renamed(&work.entrant.name)))
    }

    /// The seed on which each bot is graded.
    fn grading_seeds(
        &self,
        work: &[GradedWork],
        bots: &[Option<NamedBot>],
    ) -> Result<Vec<Option<Seed>>> {
        let played = work.iter().zip(bots).filter(|(_, bot)| bot.is_some());
        let hashes = played.filter_map(|(work, _)| Some(&work.version.as_ref()?.hash[..]));
        let rounds =
            self.course.store.grading_rounds(&self.assignment.name, &Vec::from_iter(hashes));
        let secret = self.course.seed(self.assignment);
        let mut seeds = rounds?.into_iter().map(|round| grading_seed(secret, round.into()));
        Ok(bots.iter().map(|bot| bot.as_ref().and_then(|_| seeds.next())).collect())
    }

    fn submitter(&self, work: &GradedWork) -> Submitter {
        let told = work.version.as_ref().and_then(|version| version.download.clone());
        let origin = work.version.as_ref().map_or("", |_| "the server");
        let told = told.unwrap_or_else(|| Submitter::new("", origin));
        let Entrant { name, students, .. } = &work.entrant;
        Submitter {
            name: name.clone(),
            account: told.account.or_else(|| students.iter().find_map(|it| self.accounts.of(it))),
            students: students.clone(),
            late: work.late,
            problem: self.problem(work),
            ..told
        }
    }

    fn open(
        &self,
        work: &[GradedWork],
        bots: &[Option<NamedBot>],
        seeds: &[Option<Seed>],
    ) -> Result<ClassTournament> {
        let AssignmentRun { course, state, assignment, .. } = *self;
        let seeds = bots.iter().flatten().map(files_hash).zip(seeds.iter().flatten().copied());
        let mut submitters = Vec::from_iter(work.iter().map(|work| self.submitter(work)));
        let mut bots = Vec::from_iter(bots.iter().flatten().cloned());
        for bot in self.bundled_bots(&submitters, bots.len()) {
            submitters.push(Submitter { bundled: true, ..Submitter::new(&bot.name, &bot.name) });
            bots.push(bot);
        }
        let mut settings = assignment.settings.clone();
        settings.title = Some(format!("{}: {}", state.title(), assignment.title));
        let options = TournamentOptions {
            out: course.output_folder(&assignment.name),
            settings,
            seed: Some(course.seed(assignment)),
            rounds: assignment.rounds,
            aliases: !state.config.real_names,
            real_names: state.config.real_names,
            ..TournamentOptions::default()
        };
        let keys = work
            .iter()
            .map(|GradedWork { entrant, .. }| (entrant.name.clone(), entrant.key.clone()));
        let context = CourseContext {
            game: Arc::clone(&assignment.game),
            aliases: CourseAliases { file: course.folder.join(ALIASES_FILE), keys: keys.collect() },
            positions: self.assignment.positions.clone(),
            grading_seeds: BTreeMap::from_iter(seeds),
        };
        let submissions = SubmissionList { submitters, ..SubmissionList::default() };
        let (intake, references) = (Intake { bots, submissions }, assignment.references.clone());
        Ok(ClassTournament::of_intake(
            &options,
            &assignment.rules,
            intake,
            references,
            None,
            Some(context),
        )?)
    }

    /// Those that the teacher entered, and `random` in the seats that too few students leave empty.
    fn bundled_bots(&self, submitters: &[Submitter], students: usize) -> Vec<NamedBot> {
        let Assignment { references, bundled, settings, game, .. } = self.assignment;
        let names =
            submitters.iter().map(|it| &it.name).chain(references.iter().map(|it| &it.name));
        let mut taken: HashSet<String> = names.cloned().collect();
        let mut bots = bundled.clone();
        bots.retain(|bot| taken.insert(bot.name.clone()));
        let is_gauntlet =
            !references.is_empty() && settings.format.is_none_or(|it| it == Format::Gauntlet);
        let needed = if is_gauntlet { 1 } else { game.info().seats.len() };
        let random = bots::bundled("random", "").expect("`random` comes with Agon");
        let names = ["random".to_owned()].into_iter().chain((2..).map(|n| format!("random {n}")));
        let fillers =
            names.filter(|name| !taken.contains(name)).map(|name| random.clone().renamed(&name));
        bots.extend(fillers.take(needed.saturating_sub(students + bots.len())));
        bots
    }
}

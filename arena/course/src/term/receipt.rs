//! What a student needs to dispute a grade: which files were graded, and how to grade them again.

use std::collections::BTreeSet;

use agon_core::Seed;
use agon_runner::bots::{BUNDLED_PREFIX, NamedBot};

use super::tournament::{AssignmentRun, GradedWork};
use super::{Assignment, Result, StudentGrade, show_time};
use crate::grades::{Receipt, Repetition};

/// The folders in a student's feedback for a bot of several files, and for the teacher's rules.
const BOT: &str = "bot";
const RULES: &str = "rules";

impl AssignmentRun<'_> {
    /// Puts the teacher's own rules in the store, so that later edits change no released feedback.
    pub fn keep_rules(&self) -> Result<Option<String>> {
        let files = &self.assignment.own_rules;
        (!files.is_empty()).then(|| self.course.store.add_rules(files)).transpose()
    }

    /// It holds the bot's grading seed, which nobody may see before the grade is released.
    pub fn receipt(
        &self,
        work: &GradedWork,
        graded: Option<(&NamedBot, Seed)>,
        rules: Option<&str>,
    ) -> Option<Receipt> {
        let (version, (bot, seed)) = work.version.as_ref().zip(graded)?;
        let ladder = &self.assignment.ladder;
        let repetition = match ladder {
            _ if ladder.is_empty()
                && self.assignment.settings.rubric.works.is_none()
                && !self.assignment.positions.is_empty() =>
            {
                Repetition::OnlyPositions
            }
            _ if ladder.is_empty() => Repetition::NeedsClass,
            _ if !ladder.iter().all(NamedBot::is_bundled) => Repetition::NeedsPrivateBot,
            _ => Repetition::Command {
                command: command(self.assignment, &place_of(bot), seed),
                agon: env!("CARGO_PKG_VERSION").to_owned(),
                rules: rules.map(str::to_owned),
            },
        };
        Some(Receipt {
            hash: version.hash.clone(),
            files: bot.submission().files.iter().map(|(path, _)| path.clone()).collect(),
            time: show_time(version.sent.unwrap_or(version.received), self.state.time_zone()),
            is_time_sent: version.sent.is_some(),
            repetition,
        })
    }

    /// The files that the command in a grade's receipt needs.
    pub fn attachments(
        &self,
        grade: &StudentGrade,
        bot: Option<&NamedBot>,
    ) -> Result<Vec<(String, Vec<u8>)>> {
        let repetition = grade.receipt.as_ref().map(|receipt| &receipt.repetition);
        let Some(Repetition::Command { rules, .. }) = repetition else { return Ok(Vec::new()) };
        let rules = rules.as_deref().map(|hash| self.course.store.rules(hash)).transpose()?;
        let rules =
            rules.into_iter().flatten().map(|it| (format!("{RULES}/{}", it.name), it.text.into()));
        let own = bot.map_or(Vec::new(), |bot| match &bot.submission().files[..] {
            [(_, contents)] => vec![(place_of(bot), contents.clone())],
            files if can_be_written(files) => {
                files.iter().map(|(path, it)| (format!("{BOT}/{path}"), it.clone())).collect()
            }
            _ => Vec::new(),
        });
        Ok(rules.chain(own).collect())
    }
}

/// A bot's only file is graded under this name, whatever its own was.
fn place_of(bot: &NamedBot) -> String {
    match &bot.submission().files[..] {
        [(path, _)] => format!("{BOT}.{}", path.rsplit('.').next().unwrap_or_default()),
        _ => BOT.to_owned(),
    }
}

/// An archive can hold paths that no folder can, and those must not stop the class's report.
fn can_be_written(files: &[(String, Vec<u8>)]) -> bool {
    let paths = BTreeSet::from_iter(files.iter().map(|(path, _)| path.to_lowercase()));
    let is_name = |name: &str| (1..200).contains(&name.len()) && !name.starts_with('.');
    let is_fit = |(path, _): &(String, Vec<u8>)| {
        path.len() < 500
            && !path.contains(|c: char| c.is_control() || "\\:*?\"<>|".contains(c))
            && path.split('/').all(is_name)
            && path.match_indices('/').all(|(at, _)| !paths.contains(&path[..at].to_lowercase()))
    };
    paths.len() == files.len() && files.iter().all(is_fit)
}

/// The `agon grade` that plays a bot's grading matches, from within its folder of feedback.
fn command(assignment: &Assignment, bot: &str, seed: Seed) -> String {
    let Assignment { settings, rules, game, ladder, references, .. } = assignment;
    let (limits, rubric) = (&settings.limits, &settings.rubric);
    let game = match rules.is_bundled() {
        true => rules.name().to_owned(),
        false => format!("{RULES}/{}", game.info().source.files[0].name),
    };
    let mut words = ["agon", "grade", &game, bot].map(str::to_owned).to_vec();
    let mut add = |option: &str, value: String| words.extend([format!("--{option}"), value]);
    settings.set.iter().for_each(|(name, value)| add("set", format!("{name}={value}")));
    let text = |value: Option<u64>| value.map(|value| value.to_string());
    let options = [
        ("seats", text(settings.seats.map(|seats| seats as u64))),
        ("opening", text(settings.opening.map(u64::from))),
        ("fuel", text(limits.fuel)),
        ("match-fuel", text(limits.match_fuel)),
        ("memory", text(limits.memory)),
        ("strikes", text(limits.strikes.map(u64::from))),
        ("max-steps", text(limits.max_steps.map(u64::from))),
        ("stall", limits.stall.map(|stall| stall.as_secs_f64().to_string())),
        ("works", rubric.works.map(|points| points.to_string())),
        ("needed", text(rubric.needed.map(u64::from))),
    ];
    options
        .into_iter()
        .filter_map(|(name, it)| Some((name, it?)))
        .for_each(|(name, it)| add(name, it));
    for reference in references.iter().filter(|it| ladder.iter().any(|rung| rung.name == it.name)) {
        add("against", format!("{BUNDLED_PREFIX}{}", reference.name));
    }
    rubric.beats.iter().for_each(|(bot, points)| add("beats", format!("{bot}={points}")));
    add("grading-seed", seed.to_string());
    words.extend(rubric.all_or_nothing.then(|| "--all-or-nothing".to_owned()));
    let quoted =
        |word: &String| match word.chars().all(|c| c.is_alphanumeric() || "-_=./:".contains(c)) {
            true => word.clone(),
            false => shlex::try_quote(word).unwrap_or_default().into_owned(),
        };
    Vec::from_iter(words.iter().map(quoted)).join(" ")
}

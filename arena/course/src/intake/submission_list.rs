//! Who sent what.

use std::fmt;

use agon_core::{listed, printable};
use jiff::Timestamp;
use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};

use crate::roster::Student;

/// A learning platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Lms {
    Canvas,
    Moodle,
    Blackboard,
    Gradescope,
}

/// A student or a team, as a learning platform knows them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LmsAccount {
    pub lms: Lms,
    /// Canvas's user id, Moodle's participant or group id, Blackboard's username, or Gradescope's
    /// submission id.
    pub id: String,
    /// `None` if marking is anonymous, or the download does not say.
    pub name: Option<String>,
    #[serde(default)]
    pub id_kind: IdKind,
    /// What else the download tells of each sender, such as a student number and an address.
    #[serde(default)]
    pub other_ids: Vec<Vec<String>>,
}

/// How far an account's id can be trusted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum IdKind {
    Certain,
    /// It stands in for the user's id while marking is anonymous.
    Anonymous,
    /// The file's name can be read in several ways, and this is the likeliest.
    Guessed,
    /// Agon 0.1 stored it.
    #[default]
    Unrecorded,
}

impl LmsAccount {
    /// The id, if a grade may be sent to it.
    pub fn certain_id(&self) -> Option<&str> {
        let is_certain = match self.id_kind {
            IdKind::Certain => true,
            IdKind::Anonymous | IdKind::Guessed => false,
            IdKind::Unrecorded => self.lms != Lms::Canvas || self.name.is_some(),
        };
        is_certain.then_some(&self.id)
    }
}

/// When a submission was handed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SentAt {
    Exact(Timestamp),
    /// By the platform's clock, in a time zone that it does not name.
    Local(DateTime),
}

/// Somebody who entered, with a usable bot or without.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Submitter {
    /// The name in the teacher's results. It is unique, and may hold an id.
    pub name: String,
    /// Where the submission was found.
    pub origin: String,
    #[serde(rename = "student")]
    pub account: Option<LmsAccount>,
    /// Whose work it is, by the roster: one student, or all of a team.
    #[serde(default)]
    pub students: Vec<Student>,
    #[serde(default)]
    pub sent_at: Option<SentAt>,
    pub late: bool,
    /// Whether it was uploaded, but never handed in.
    #[serde(default)]
    pub draft: bool,
    /// Whether it is one of Agon's own bots, which nobody is graded for.
    pub bundled: bool,
    /// Why there is no bot to play.
    pub problem: Option<String>,
    pub notes: Vec<String>,
    /// For a member of a team who is graded apart: the name under which the team's bot plays.
    #[serde(skip)]
    pub team_bot: Option<String>,
}

impl Submitter {
    pub fn new(name: &str, origin: &str) -> Submitter {
        Submitter { name: one_line(name), origin: origin.to_owned(), ..Submitter::default() }
    }

    /// A name without ids, if there is one.
    pub fn public_name(&self) -> Option<&str> {
        self.account.as_ref().map_or(Some(&self.name), |student| student.name.as_deref())
    }
}

/// A name is one line in every table.
pub fn one_line(name: &str) -> String {
    printable(name).replace(['\n', '\t'], " ")
}

/// A file that is nobody's bot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IgnoredFile {
    pub path: String,
    pub why: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SubmissionList {
    /// In order of name.
    #[serde(rename = "members")]
    pub submitters: Vec<Submitter>,
    pub ignored: Vec<IgnoredFile>,
    /// The roster's students who sent nothing.
    #[serde(default)]
    pub absent: Vec<Student>,
}

/// A report for the terminal. Every line ends with a line feed.
impl fmt::Display for SubmissionList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let submitters = || self.submitters.iter();
        let mut platforms: Vec<Lms> =
            submitters().filter_map(|m| Some(m.account.as_ref()?.lms)).collect();
        platforms.sort_unstable();
        platforms.dedup();
        let from = match platforms.is_empty() {
            true => String::new(),
            false => format!(" from {}", listed(platforms.iter().map(|lms| format!("{lms:?}")), 4)),
        };
        let (count, with_bot) =
            (submitters().count(), submitters().filter(|m| m.problem.is_none()).count());
        let plural = if count == 1 { "" } else { "s" };
        writeln!(f, "Found {count} submission{plural}{from}, {with_bot} with a bot.")?;

        let mut section = |title: &str, lines: Vec<(&String, &str)>| {
            if !lines.is_empty() {
                writeln!(f, "{title} ({}):", lines.len())?;
            }
            lines.iter().try_for_each(|(name, text)| {
                let line =
                    if text.is_empty() { (*name).clone() } else { format!("{name}: {text}") };
                writeln!(f, "  {}", printable(&line).trim_end().replace('\n', "\n      "))
            })
        };
        section("Late", submitters().filter(|m| m.late).map(|m| (&m.name, "")).collect())?;
        let problems = submitters().filter_map(|m| Some((&m.name, m.problem.as_deref()?)));
        section("No usable bot", problems.collect())?;
        let notes = submitters().flat_map(|m| m.notes.iter().map(|note| (&m.name, note.as_str())));
        section("Notes", notes.collect())?;
        let absent = self.absent.iter().map(|student| (&student.name, ""));
        section("On the roster, with no submission", absent.collect())?;
        section("Passed over", self.ignored.iter().map(|i| (&i.path, i.why.as_str())).collect())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_list_from_release_0_1_is_read_and_gives_away_no_anonymous_id() {
        let member = |id: u8, name: &str| {
            format!(
                r#"{{"name": "{id}", "origin": "hw", "late": true, "bundled": false, "problem": null,
                    "notes": [], "student": {{"lms": "Canvas", "id": "{id}", "name": {name}}}}}"#
            )
        };
        let members = [member(1, "\"ada\""), member(2, "null")].join(",");
        let stored = format!(r#"{{"members": [{members}], "ignored": []}}"#);
        let list: super::SubmissionList = serde_json::from_str(&stored).unwrap();
        let ids = list.submitters.iter().map(|it| it.account.as_ref().unwrap().certain_id());
        assert_eq!(Vec::from_iter(ids), [Some("1"), None]);
    }
}

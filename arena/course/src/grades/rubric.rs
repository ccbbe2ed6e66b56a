//! What earns points.

use std::collections::BTreeMap;
use std::path::PathBuf;

use agon_tournament::ratings::Duels;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rubric {
    /// The heading of the gradebook's column.
    pub assignment: Option<String>,
    /// Points for playing without forfeits.
    pub works: Option<f64>,
    /// Points for beating each of these bots.
    pub beats: BTreeMap<String, f64>,
    /// The percentage of duels that counts as beating a bot.
    pub needed: u8,
    /// Whether falling short of `needed` earns nothing, rather than points in proportion.
    pub all_or_nothing: bool,
    /// Points for the first place, falling evenly to none for the last.
    pub rank: Option<f64>,
    /// The percentage of its points that a late submission loses.
    pub late_penalty: u8,
    /// Moodle's grading worksheet.
    pub worksheet: Option<PathBuf>,
    /// The heading of its grade column, where that cannot be told.
    pub grade_column: Option<String>,
    /// Whether work that the worksheet calls a draft gets its grade uploaded.
    #[serde(default)]
    pub grade_drafts: bool,
}

/// What a rubric looks at.
pub struct Performance<'a> {
    pub matches: u64,
    pub forfeits: u64,
    /// Among the graded bots, from 1.
    pub place: usize,
    pub field: usize,
    pub duels_with: &'a dyn Fn(&str) -> Duels,
}

/// One line of a grade.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Part {
    pub name: String,
    pub score: f64,
    pub max_score: f64,
    pub reason: String,
}

/// To the hundredth, and never `-0`.
pub fn rounded(points: f64) -> f64 {
    (points * 100.0).round() / 100.0 + 0.0
}

impl Rubric {
    /// This rubric, or the usual one out of 100 if it gives no points.
    pub fn or_usual(&self, references: &[&str]) -> Rubric {
        if self.works.is_some() || self.rank.is_some() || !self.beats.is_empty() {
            return self.clone();
        }
        let each = (40 / references.len().max(1)).max(1) as f64;
        let beats: BTreeMap<_, _> =
            references.iter().map(|bot| ((*bot).to_owned(), each)).collect();
        let works = (80.0 - beats.values().sum::<f64>()).max(0.0);
        Rubric { works: Some(works), rank: Some(20.0), beats, ..self.clone() }
    }

    pub fn total(&self) -> f64 {
        rounded(self.criteria().map(|(_, points)| points).sum())
    }

    /// Each criterion's name and points, in the order of a grade's parts.
    pub fn criteria(&self) -> impl Iterator<Item = (String, f64)> {
        let beats = self.beats.iter().map(|(bot, points)| (format!("beats {bot}"), *points));
        let named = |name: &str, points: Option<f64>| Some((name.to_owned(), points?));
        named("works", self.works).into_iter().chain(beats).chain(named("rank", self.rank))
    }

    /// The parts of a grade. Without a performance there was no bot.
    pub fn parts(&self, performance: Option<&Performance<'_>>) -> Vec<Part> {
        let earned = match performance {
            None => vec![(0.0, "no usable bot".to_owned()); self.criteria().count()],
            Some(shown) => {
                let works = self.works.map(|_| works(shown));
                let beats = self.beats.keys().map(|bot| self.beats((shown.duels_with)(bot)));
                works.into_iter().chain(beats).chain(self.rank.map(|_| rank(shown))).collect()
            }
        };
        let part = |((name, max_score), (fraction, reason)): ((String, f64), (f64, String))| Part {
            name,
            score: rounded(max_score * fraction),
            max_score,
            reason,
        };
        self.criteria().zip(earned).map(part).collect()
    }

    fn beats(&self, duels: Duels) -> (f64, String) {
        let (percent, needed) =
            (100.0 * duels.points() / f64::from(duels.count().max(1)), f64::from(self.needed));
        let fraction = match percent >= needed {
            true => 1.0,
            false if self.all_or_nothing => 0.0,
            false => percent / needed,
        };
        let Duels { wins, ties, losses } = duels;
        let record = format!("{wins} won, {ties} tied, {losses} lost");
        (fraction, format!("{record}: {}%, where {needed}% earns all points", percent.floor()))
    }
}

fn works(&Performance { matches, forfeits, .. }: &Performance<'_>) -> (f64, String) {
    let clean = matches - forfeits;
    (
        clean as f64 / matches.max(1) as f64,
        format!("{clean} of {matches} matches without a forfeit"),
    )
}

fn rank(&Performance { matches, forfeits, place, field, .. }: &Performance<'_>) -> (f64, String) {
    match field {
        _ if forfeits == matches => (0.0, "it finished no match".to_owned()),
        1 => (1.0, "the only graded bot".to_owned()),
        _ => (
            (field - place) as f64 / (field - 1) as f64,
            format!("place {place} of {field} graded bots"),
        ),
    }
}

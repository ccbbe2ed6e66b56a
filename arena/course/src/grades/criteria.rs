//! A rubric with its defaults filled in, and the points that it gives.

use std::sync::Arc;

use agon_core::{Game, listed};
use agon_runner::bots::NamedBot;
use agon_runner::play::Setup;
use agon_tournament::ladder::{Band, LadderOptions, LadderResult, RungRecord, Scale};
use agon_tournament::percent;
use agon_tournament::positions::PositionsResult;
use agon_tournament::ratings::Duels;
use serde::{Deserialize, Serialize};

use super::rank::SharedPlace;
use super::{Rubric, RubricError};

/// The usual rubric's points, in hundredths. Working earns little, since `random` works too.
const USUAL_WORKS: u32 = 1000;
const USUAL_BEATS: u32 = 9000;
/// The usual rubric asks for play as good as a reference bot's, and `--beats` for better play.
const NEEDED_TO_MATCH: u8 = 50;
const NEEDED_TO_BEAT: u8 = 60;

pub const RANK: &str = "rank";

/// Points are in hundredths.
#[derive(Clone, Debug)]
pub struct Criteria {
    works: Option<u32>,
    /// In the ladder's order.
    beats: Vec<(String, u32)>,
    scale: Scale,
    positions: Option<u32>,
    rank: Option<u32>,
}

/// What is known of a bot that plays.
pub struct Performance<'a> {
    /// There is one whenever the rubric names reference bots.
    pub ladder: Option<&'a LadderResult>,
    /// There is one whenever the rubric has test positions.
    pub positions: Option<&'a PositionsResult>,
    /// Its matches and its forfeits in the standings, which count only without a ladder.
    pub matches: u64,
    pub forfeits: u64,
    /// `None` if it was graded apart from a class.
    pub place: Option<SharedPlace>,
}

/// One line of a grade.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

pub fn sum(parts: &[Part]) -> f64 {
    rounded(parts.iter().map(|part| part.score).sum())
}

/// What a late submission with these `parts` loses, if the penalty is above 0 percent.
pub fn late_part(parts: &[Part], percent: u8) -> Option<Part> {
    (percent > 0).then(|| Part {
        name: super::LATE.to_owned(),
        score: rounded(-sum(parts) * f64::from(percent) / 100.0),
        max_score: 0.0,
        reason: format!("a late submission loses {percent}%"),
    })
}

fn hundredths(points: f64) -> u32 {
    (points * 100.0).round() as u32
}

impl Criteria {
    /// `ladder` has the names of the bots that [`Rubric::ladder`] gives.
    pub fn new(rubric: &Rubric, ladder: &[String]) -> Result<Criteria, RubricError> {
        let is_usual = rubric.is_usual();
        let needed = rubric.needed.unwrap_or(match is_usual && !rubric.all_or_nothing {
            true => NEEDED_TO_MATCH,
            false => NEEDED_TO_BEAT,
        });
        let scale = match is_usual {
            _ if rubric.all_or_nothing => Scale::AllOrNothing { needed },
            true => Scale::AboveRandom { needed },
            false => Scale::Proportional { needed },
        };
        let rungs = ladder.len() as u32;
        let points = |(name, at): (&String, u32)| {
            let even_share = USUAL_BEATS * (at + 1) / rungs - USUAL_BEATS * at / rungs;
            (name.clone(), rubric.beats.get(name).map_or(even_share, |points| hundredths(*points)))
        };
        let criteria = Criteria {
            works: if is_usual { Some(USUAL_WORKS) } else { rubric.works.map(hundredths) },
            beats: ladder.iter().zip(0..).map(points).collect(),
            scale,
            positions: rubric.points_for_positions().map(hundredths),
            rank: rubric.rank.map(hundredths),
        };
        if criteria.total() == 0.0 { Err(RubricError::NoPoints) } else { Ok(criteria) }
    }

    /// What plays the matches for these criteria. `None` if they name no reference bot.
    pub fn ladder_options(
        &self,
        ladder: Vec<NamedBot>,
        game: Arc<dyn Game>,
        setup: Setup,
        opening: Option<u8>,
    ) -> Option<LadderOptions> {
        let rungs: Vec<_> = ladder.into_iter().zip(self.beats.iter().map(|rung| rung.1)).collect();
        let (works, scale) = (self.works.unwrap_or(0), self.scale);
        (!rungs.is_empty()).then_some(LadderOptions { game, setup, opening, works, rungs, scale })
    }

    pub fn total(&self) -> f64 {
        rounded(self.each().map(|(_, points)| points).sum())
    }

    /// Each criterion's name and points, in the order of a grade's parts.
    pub fn each(&self) -> impl Iterator<Item = (String, f64)> {
        let beats = self.beats.iter().map(|(bot, points)| (format!("beats {bot}"), *points));
        let named = |name: &str, points: Option<u32>| Some((name.to_owned(), points?));
        let all = named("works", self.works)
            .into_iter()
            .chain(beats)
            .chain(named("positions", self.positions))
            .chain(named(RANK, self.rank));
        all.map(|(name, points)| (name, f64::from(points) / 100.0))
    }

    /// The same criteria, with each reference bot under another name.
    pub fn renamed(&self, name_of: impl Fn(&str) -> String) -> Criteria {
        let beats = self.beats.iter().map(|(bot, points)| (name_of(bot), *points)).collect();
        Criteria { beats, ..*self }
    }

    /// The rubric in one line.
    pub fn describe(&self) -> String {
        let criteria = self.each().map(|(name, points)| format!("{name} {points}"));
        format!("out of {}: {}", self.total(), listed(criteria, 12))
    }

    /// The parts of a grade. Without a performance there was no usable bot.
    pub fn parts(&self, performance: Option<&Performance<'_>>) -> Vec<Part> {
        let earned = match performance {
            None => vec![(0.0, "no usable bot".to_owned()); self.each().count()],
            Some(shown) => {
                let works = self.works.map(|_| works(shown, self.scale));
                let beats = shown.ladder.into_iter().flat_map(|result| &result.rungs).map(beats);
                let positions = self.positions.map(|_| positions(shown.positions));
                works
                    .into_iter()
                    .chain(beats)
                    .chain(positions)
                    .chain(self.rank.map(|_| rank(shown)))
                    .collect()
            }
        };
        let part = |((name, max_score), (fraction, reason)): ((String, f64), (f64, String))| Part {
            name,
            score: rounded(max_score * fraction),
            max_score,
            reason,
        };
        self.each().zip(earned).map(part).collect()
    }
}

fn beats((record, band): &(RungRecord, Band)) -> (f64, String) {
    let (Duels { wins, ties, losses }, earned) = (record.duels, band.earned(record.share()));
    let [floor, ceiling] = [band.floor, band.ceiling].map(percent);
    // A share that falls short must not be rounded to the one that is needed.
    let share = match percent(record.share()) {
        share if earned < 1.0 && share >= ceiling => format!("just under {ceiling}%"),
        share => format!("{share}%"),
    };
    let nothing = match floor {
        _ if floor == 0 || floor == ceiling => String::new(),
        _ => format!("{floor}% earns nothing and "),
    };
    let record = format!("{wins} won, {ties} tied, {losses} lost");
    (earned, format!("{record}: {share}, where {nothing}{ceiling}% earns all points"))
}

fn works(shown: &Performance<'_>, scale: Scale) -> (f64, String) {
    let (matches, failures) = shown.ladder.map_or((shown.matches, shown.forfeits), |result| {
        (result.total(|rung| rung.matches), result.total(|rung| rung.failures))
    });
    let clean = matches - failures;
    let failure = if scale.plays_on_after_faults() { "fault" } else { "forfeit" };
    let reason = format!("{clean} of {matches} matches without a {failure}");
    (clean as f64 / matches.max(1) as f64, reason)
}

fn positions(result: Option<&PositionsResult>) -> (f64, String) {
    let result = match result {
        Some(result) if result.moved => result,
        Some(result) if result.public.len() + result.hidden > 0 => {
            return (0.0, "it sets no move in any position".to_owned());
        }
        _ => return (0.0, "no position was tried".to_owned()),
    };
    let PositionsResult { public, hidden, hidden_passed, .. } = result;
    let failed = Vec::from_iter(
        public.iter().filter(|(_, passed)| !passed).map(|(title, _)| format!("\"{title}\"")),
    );
    let passed = public.len() - failed.len();
    let counts = [(passed, public.len(), "public"), (*hidden_passed, *hidden, "hidden")];
    let counts = counts.iter().filter(|(_, all, _)| *all > 0);
    let counts =
        Vec::from_iter(counts.map(|(passed, all, kind)| format!("{passed} of {all} {kind}")));
    let mut reason = format!("{} positions passed", counts.join(" and "));
    if !failed.is_empty() {
        reason += &format!("; it fails {}", listed(failed, 20));
    }
    ((passed + hidden_passed) as f64 / (public.len() + hidden) as f64, reason)
}

fn rank(shown: &Performance<'_>) -> (f64, String) {
    let Some(place @ SharedPlace { first, last, field }) = shown.place else {
        return (0.0, "it has no place in the standings".to_owned());
    };
    let reason = match field {
        1 => "the only graded bot, so it is ahead of nobody".to_owned(),
        _ if first == last => format!("place {first} of {field} graded bots"),
        _ => format!(
            "places {first} to {last} of {field} graded bots, shared by those that the results do \
             not tell apart"
        ),
    };
    (place.earned(), reason)
}

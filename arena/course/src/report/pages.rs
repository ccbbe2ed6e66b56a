//! What the public site and the private feedback share: templates, and a bot's card and opponents.

use agon_core::Record;
use agon_tournament::ratings::{AVERAGE, Duels, Rating};
use agon_tournament::{Outcome, SeatOutcome, percent};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value, context};

use super::output::{Output, slugs};
use super::{ReportError, TournamentOverview, map};

pub const STYLE: &str = include_str!("templates/style.css");

/// A bot with more opponents than this is shown only its neighbours and the reference bots.
const MAX_OPPONENTS: usize = 100;
const NEIGHBOURS: usize = 20;

macro_rules! templates {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("templates/", $name)))),*] };
}

pub struct Pages<'a> {
    pub overview: &'a TournamentOverview<'a>,
    pub output: &'a Output,
    /// Per bot, its page's name in the public site.
    pub slugs: Vec<String>,
    templates: Environment<'static>,
    /// Per bot, whom it met, from best to worst.
    opponents: Vec<Vec<(usize, Duels)>>,
    /// The lowest and the highest end of any working bot's interval.
    scale: (f64, f64),
}

/// A whole number with commas between its thousands.
fn thousands(number: f64) -> String {
    let digits = format!("{:.0}", number.abs());
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{}{}", if number <= -0.5 { "−" } else { "" }, groups.join(","))
}

/// What every page starts from: the filters, the title and `base.html`.
pub fn templates(title: &str) -> Environment<'static> {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    let syntax = SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build();
    templates.set_syntax(syntax.expect("the delimiters are the usual ones"));
    templates.add_filter("thousands", thousands);
    templates.add_filter("whole", |number: f64| number.round_ties_even() as i64);
    templates.add_filter("percent", |part: f64, whole: f64| percent(part / whole.max(1.0)));
    templates.add_filter("points", |points: f64| points.to_string());
    templates.add_global("title", title);
    templates
        .add_template("base.html", include_str!("templates/base.html"))
        .expect("tests render it");
    templates
}

impl<'a> Pages<'a> {
    pub fn new(overview: &'a TournamentOverview<'a>, output: &'a Output, title: &str) -> Pages<'a> {
        let mut templates = templates(title);
        templates.add_global("solo", overview.plan.seats == 1);
        templates.add_global("field", overview.order.len());
        let sources =
            templates!["parts.html", "index.html", "map.html", "bot.html", "feedback.html"];
        for (name, source) in sources {
            templates.add_template(name, source).expect("tests render every template");
        }

        let ratings = &overview.standings.fit.ratings;
        let mut opponents = vec![Vec::new(); ratings.len()];
        for meeting in &overview.standings.fit.meetings {
            let [a, b] = meeting.bots;
            opponents[a].push((b, meeting.duels));
            opponents[b].push((a, meeting.duels.reversed()));
        }
        for list in &mut opponents {
            list.sort_by_key(|(bot, _)| (ratings[*bot].rank, overview.bots[*bot].public));
        }
        let mut by_bot = vec![String::new(); ratings.len()];
        let by_place = slugs(overview.order.iter().map(|bot| overview.bots[*bot].public));
        overview.order.iter().zip(by_place).for_each(|(bot, slug)| by_bot[*bot] = slug);
        let widen = |(low, high): (f64, f64), it: &Rating| (low.min(it.low), high.max(it.high));
        // A bot that forfeits everything lies so far down that it would squeeze all other bars.
        let working = overview.bots.iter().filter(|it| it.standing.forfeits < it.standing.matches);
        let scale = working
            .map(|it| &ratings[it.standing.index])
            .fold((AVERAGE - 1.0, AVERAGE + 1.0), widen);
        Pages { overview, output, slugs: by_bot, templates, opponents, scale }
    }

    /// Whether the site's pages link to a knockout.
    pub fn with_knockout(mut self, has_knockout: bool) -> Pages<'a> {
        self.templates.add_global("has_knockout", has_knockout);
        self
    }

    pub fn write(&self, path: &str, template: &str, values: Value) -> Result<(), ReportError> {
        self.output.write(path, self.templates.get_template(template)?.render(values)?)
    }

    /// How far along the scale of all intervals a rating lies, in percent.
    pub fn position(&self, rating: f64) -> f64 {
        let (low, high) = self.scale;
        (1000.0 * (rating.clamp(low, high) - low) / (high - low)).round() / 10.0
    }

    /// What everybody may know of a bot.
    pub fn card(&self, bot: usize) -> Value {
        let standing = self.overview.bots[bot].public_standing();
        context! {
            slug => &self.slugs[bot],
            reference => self.overview.bots[bot].reference,
            bar => [standing.low, standing.rating, standing.high].map(|it| self.position(it)),
            ..Serde(&standing)
        }
    }

    pub fn opponents(&self, bot: usize) -> Value {
        let (all, ratings) = (&self.opponents[bot], &self.overview.standings.fit.ratings);
        let own = all.partition_point(|(other, _)| ratings[*other].rank < ratings[bot].rank);
        let is_shown = |(at, (other, _)): &(usize, &(usize, Duels))| {
            all.len() <= MAX_OPPONENTS
                || at.abs_diff(own) <= NEIGHBOURS
                || self.overview.bots[*other].reference
        };
        let row = |(_, &(other, duels)): (usize, &(usize, Duels))| {
            let share = duels.share().unwrap_or_default();
            context! {
                bot => self.overview.bots[other].public,
                slug => &self.slugs[other],
                rank => ratings[other].rank,
                reference => self.overview.bots[other].reference,
                share => percent(share),
                shade => map::shade(share),
                wins => duels.wins,
                ties => duels.ties,
                losses => duels.losses,
            }
        };
        let rows: Vec<Value> = all.iter().enumerate().filter(is_shown).map(row).collect();
        context! { all => all.len(), rows }
    }

    /// A match's record under public names.
    pub fn record(&self, outcome: &Outcome) -> Result<Record, ReportError> {
        let mut record = self.overview.results.record(outcome)?;
        for (seat, known) in record.seats.iter_mut().zip(&outcome.seats) {
            self.overview.bots[known.bot].public.clone_into(&mut seat.bot);
        }
        Ok(record)
    }

    /// A link to a replay.
    pub fn replay_link(&self, outcome: &Outcome, link: &str, why: &str) -> Value {
        let mut seats: Vec<_> = outcome.seats.iter().collect();
        seats.sort_by_key(|seat| seat.rank);
        let line = |seat: &&SeatOutcome| {
            context! { bot => self.overview.bots[seat.bot].public, score => seat.score.points, won => seat.rank == 1, forfeit => seat.forfeit }
        };
        context! { link, why, steps => outcome.steps, seats => Vec::from_iter(seats.iter().map(line)) }
    }
}

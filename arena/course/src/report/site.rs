//! The public site. It holds no source, log, fault message or id, and no trace of the schedule's
//! order, which follows the real names.

use agon_tournament::Outcome;
use agon_tournament::ratings;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::pages::{Pages, STYLE};
use super::replays::{self, ReplayFile};
use super::{BotOverview, ReportError, data, map};
use crate::similar::SimilarBots;

/// The best bots get a replay each, up to this many.
const MAX_REPLAYS: usize = 80;
const FEATURED: usize = 6;
/// Equals share a medal, but a podium for more than this many says nothing.
const MAX_MEDALS: usize = 6;

pub fn write(pages: &Pages<'_>, similar: Option<&SimilarBots>) -> Result<(), ReportError> {
    let Pages { overview, output, .. } = pages;
    let best = |bot: &usize| {
        let highlights = &overview.bots[*bot].highlights;
        let picks = [&highlights.best, &highlights.tie].into_iter().filter_map(|pick| pick.get());
        Some((*bot, picks.min_by_key(|outcome| outcome.seats.iter().any(|seat| seat.forfeit))?))
    };
    let best = overview.order.iter().filter_map(best);
    let mut shown: Vec<(String, usize, &Outcome)> = Vec::new();
    for (bot, outcome) in best {
        if shown.len() < MAX_REPLAYS
            && shown.iter().all(|(.., other)| other.number != outcome.number)
        {
            shown.push((format!("replays/{}.{}", shown.len() + 1, replays::PAGE), bot, outcome));
        }
    }
    for some in shown.chunks(16) {
        let replay_file = |(link, _, outcome): &(String, usize, &Outcome)| {
            Ok(ReplayFile {
                path: format!("site/{link}"),
                record: pages.record(outcome)?,
                seat: None,
            })
        };
        replays::write_all(
            pages,
            &some.iter().map(replay_file).collect::<Result<Vec<_>, ReportError>>()?,
        )?;
    }

    let replay_link = |(link, bot, outcome): &(String, usize, &Outcome), up: &str| {
        let why = format!("The best match of {}", overview.bots[*bot].public);
        pages.replay_link(outcome, &format!("{up}{link}"), &why)
    };
    for &bot in &overview.order {
        let played =
            shown.iter().filter(|(.., outcome)| outcome.seats.iter().any(|s| s.bot == bot));
        let replays: Vec<Value> = played.take(FEATURED).map(|it| replay_link(it, "../")).collect();
        let values = context! { root => "../", it => pages.card(bot), opponents => pages.opponents(bot), replays };
        pages.write(&format!("site/bots/{}.html", pages.slugs[bot]), "bot.html", values)?;
    }
    let info = overview.game.info();
    let settings =
        info.settings.iter().map(|setting| format!("{} = {}", setting.name, setting.value));
    let values = context! {
        root => "",
        game => info.name(),
        about => info.doc.split("\n\n").next(),
        settings => Vec::from_iter(settings),
        fuel => overview.plan.limits.fuel,
        matches => overview.standings.matches,
        counted => overview.standings.matches - overview.standings.void,
        repeated => overview.standings.repeated,
        average => pages.position(ratings::AVERAGE),
        standings => Vec::from_iter(overview.order.iter().map(|bot| pages.card(*bot))),
        podium => podium(pages, similar),
        seats => Serde(&overview.standings.seats),
        replays => Vec::from_iter(shown.iter().take(FEATURED).map(|it| replay_link(it, ""))),
    };
    pages.write("site/index.html", "index.html", values)?;
    let values = context! { root => "", map => map::of(overview, &pages.slugs) };
    pages.write("site/head-to-head.html", "map.html", values)?;
    let standing = |bot: &usize| overview.bots[*bot].public_standing();
    data::table(output, "site/standings", overview.order.iter().map(standing))?;
    output.write("site/style.css", STYLE)
}

/// The students in the first three places, if some are not. A copy of a bundled bot has no place.
fn podium(pages: &Pages<'_>, similar: Option<&SimilarBots>) -> Vec<Value> {
    let is_copy = |bot: &BotOverview<'_>| {
        similar.is_some_and(|similar| similar.is_copy_of_bundled(&bot.standing.bot))
    };
    let copies = pages.overview.bots.iter().filter(|bot| is_copy(bot));
    let copies: Vec<usize> = copies.filter_map(|bot| bot.place).collect();
    let medal = |bot: &usize| {
        let profile = &pages.overview.bots[*bot];
        let place = profile.place.filter(|_| !is_copy(profile) && profile.problem().is_none())?;
        let place = place - copies.iter().filter(|copy| **copy < place).count();
        (place <= 3).then(|| context! { place, ..pages.card(*bot) })
    };
    let medals: Vec<Value> = pages.overview.order.iter().filter_map(medal).collect();
    if medals.len() <= MAX_MEDALS && medals.len() < pages.overview.graded {
        medals
    } else {
        Vec::new()
    }
}

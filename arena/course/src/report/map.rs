//! The head-to-head map: a square for each two bots or, in a large field, each two bands of places.

use std::fmt::Write;

use agon_tournament::ratings::Duels;
use minijinja::{HtmlEscape, Value, context};

use super::TournamentOverview;

const MAX_ROWS: usize = 80;
/// Up to this many rows, squares are large enough to hold a number.
const MAX_ROOMY_ROWS: usize = 24;

/// One of nine shades, from lost to won.
pub fn shade(share: f64) -> u8 {
    (share * 8.0).round() as u8
}

pub fn of(overview: &TournamentOverview<'_>, slugs: &[String]) -> Value {
    let band = overview.order.len().div_ceil(MAX_ROWS).max(1);
    let bands: Vec<&[usize]> = overview.order.chunks(band).collect();
    let mut band_of = vec![0; overview.order.len()];
    overview.order.iter().enumerate().for_each(|(place, bot)| band_of[*bot] = place / band);
    let mut squares = vec![vec![Duels::default(); bands.len()]; bands.len()];
    for meeting in &overview.standings.fit.meetings {
        let [a, b] = meeting.bots.map(|bot| band_of[bot]);
        squares[a][b] += meeting.duels;
        squares[b][a] += meeting.duels.reversed();
    }
    let label = |at: usize| match bands[at] {
        [bot] => overview.bots[*bot].public.to_owned(),
        bots => format!("{}–{}", at * band + 1, at * band + bots.len()),
    };
    let labels: Vec<String> = (0..bands.len()).map(label).collect();
    let roomy = bands.len() <= MAX_ROOMY_ROWS;
    // Thousands of squares would take a template longer than the rest of the site.
    let row = |(at, squares): (usize, &Vec<Duels>)| {
        let mut html = String::new();
        for (column, duels) in squares.iter().enumerate() {
            let Duels { wins, ties, losses } = duels;
            let _ = match duels.share().filter(|_| column != at) {
                None => write!(html, "<td>"),
                Some(share) => {
                    let (shade, opponent) = (shade(share), HtmlEscape(&labels[column]));
                    let number = if roomy {
                        agon_tournament::percent(share).to_string()
                    } else {
                        String::new()
                    };
                    write!(
                        html,
                        "<td class=s{shade} title=\"{wins}-{ties}-{losses} v {opponent}\">{number}"
                    )
                }
            };
        }
        let slug = (band == 1).then(|| &slugs[bands[at][0]]);
        context! { label => &labels[at], slug, squares => Value::from_safe_string(html) }
    };
    context! { rows => Vec::from_iter(squares.iter().enumerate().map(row)), roomy, band }
}

//! A knockout's options, and what it prints when it is over.

use std::io::Write;
use std::path::{Path, PathBuf};

use agon_course::knockout::{BRACKET_PAGE, FormatChoice, KnockoutSettings};
use agon_tournament::knockout::{Bracket, DecidedBy, Elimination, Tie, TieSide};
use anyhow::bail;
use clap::value_parser;

use crate::table::{self, counted, grouped, one_line};

#[derive(clap::Args)]
#[command(next_help_heading = "Knockout")]
pub struct KnockoutArgs {
    /// single or double: whether a bot is out after one lost tie, or after two [default: single]
    #[arg(long, value_name = "KIND")]
    elimination: Option<Elimination>,
    /// The matches of one tie. It ends as soon as a bot cannot be caught [default: 4]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(*KnockoutSettings::BEST_OF.end())))]
    best_of: Option<u32>,
    /// Only the best N bots take part [default: all]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..))]
    top: Option<u32>,
    /// Seed it from the standings in this tournament's folder [default: those in --out]
    #[arg(long, value_name = "DIR")]
    seeded_from: Option<PathBuf>,
}

impl KnockoutArgs {
    pub fn settings(&self, format: Option<FormatChoice>) -> std::io::Result<KnockoutSettings> {
        // A later run may be started in another folder.
        let folder = self.seeded_from.as_deref().map(std::path::absolute).transpose()?;
        Ok(KnockoutSettings {
            is_format: format == Some(FormatChoice::Knockout),
            elimination: self.elimination,
            best_of: self.best_of,
            top: self.top,
            seeded_from: folder.map(|folder| folder.to_string_lossy().into_owned()),
        })
    }
}

pub fn write_table(out: &mut impl Write, bracket: &Bracket) -> std::io::Result<()> {
    let row = |Tie { title, sides, winner, decided_by, .. }: &Tie| {
        let first = usize::from(sides[1].bot == *winner);
        let (winner, loser) = (&sides[first], &sides[1 - first]);
        let name = |side: &TieSide| format!("{} ({})", side.bot, side.seed);
        let how = match decided_by {
            DecidedBy::Matches => "",
            DecidedBy::ExtraMatches => ", after extra matches",
            DecidedBy::Seeding => ", so the better seed goes on",
        };
        [title.clone(), name(winner), name(loser), format!("{}-{}{how}", winner.wins, loser.wins)]
    };
    table::write(out, ["Tie", "Winner (seed)", "Loser", "Wins"], bracket.ties.iter().map(row))?;
    let (champion, now) = (one_line(&bracket.champion), grouped(bracket.played_now));
    let matches = counted(bracket.matches, "match", "matches");
    writeln!(out, "\n{champion} wins the knockout. It had {matches} ({now} played now).")
}

/// Says where the page is. It is an error, after that, if the rules failed in some match.
pub fn conclude(bracket: &Bracket, folder: &Path) -> anyhow::Result<()> {
    let page = folder.join(BRACKET_PAGE);
    if page.exists() {
        eprintln!("Knockout:          {}", one_line(&page.to_string_lossy()));
    }
    check_rules(bracket)
}

pub fn check_rules(bracket: &Bracket) -> anyhow::Result<()> {
    if bracket.void > 0 {
        bail!(
            "the rules failed in {} of the knockout, which count as draws; `agon check` may find \
             the cause",
            counted(bracket.void, "match", "matches"),
        );
    }
    Ok(())
}

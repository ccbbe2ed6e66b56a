use std::io::Write;

use agon_runner::bots;
use agon_runner::rules_source::RulesSource;
use agon_tournament::compare::{CompareOptions, Comparison, Verdict, compare};
use agon_tournament::percent;
use agon_tournament::ratings::Duels;
use clap::value_parser;
use indicatif::ProgressBar;

use crate::options::{GameOptions, MatchOptions};
use crate::table::{counted, grouped, one_line};

/// Play two bots against each other until it is clear which is stronger
///
/// Each seed is played twice, with the seats swapped. Between bots that are really equal, the
/// answer names a stronger one at most one time in twenty.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agon compare snake mine.lua greedy
  agon compare connect4 new.lua old.lua --margin 2 --max-matches 50000")]
pub struct Args {
    #[command(flatten)]
    game: GameOptions,
    /// A bundled bot, a file or a folder
    #[arg(value_name = "BOT")]
    first: String,
    /// The bot to compare it with
    #[arg(value_name = "BOT")]
    second: String,
    /// Call the bots equal once their shares are known to lie this near 50%
    #[arg(long, value_name = "PERCENT", default_value_t = 5, value_parser = value_parser!(u8).range(1..50))]
    margin: u8,
    /// Give up after this many matches
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u64).range(2..))]
    max_matches: u64,
    /// Steps at the start of each match whose moves come from the seed [default: a few, in a game
    /// for several without chance]
    #[arg(long, value_name = "STEPS")]
    opening: Option<u8>,
    /// Matches to play at once [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    matches: MatchOptions,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let rules = RulesSource::locate(&args.game.game, &args.game.settings)?;
    let mut bots =
        [bots::load(&args.first, rules.name())?, bots::load(&args.second, rules.name())?];
    if bots[0].name == bots[1].name {
        let mark = if args.first == args.second { " (again)" } else { "" };
        (bots[0].name, bots[1].name) = (args.first, args.second + mark);
    }
    let game = rules.for_seats(2).compile()?;
    let (margin, max_matches, opening) = (args.margin, args.max_matches, args.opening);
    let options = CompareOptions { bots, seed: args.matches.seed()?, margin, max_matches, opening };
    let spinner = ProgressBar::new_spinner();
    let jobs = args.jobs.map_or_else(agon_runner::cores, usize::from);
    let answer = compare(&game, args.matches.setup(game.info()), jobs, &options, |so_far| {
        spinner.set_message(share(so_far));
    });
    spinner.finish_and_clear();
    let answer = answer?;
    let text = if args.json { serde_json::to_string(&answer)? } else { in_words(&answer, margin) };
    Ok(writeln!(std::io::stdout(), "{text}")?)
}

fn share(Comparison { bots, matches, share, low, high, .. }: &Comparison) -> String {
    let [share, low, high] = [share, low, high].map(|part| percent(*part));
    let (first, matches) = (one_line(&bots[0]), grouped(*matches));
    format!(
        "In {matches} matches {first} took {share}% of the points (95% interval: {low}% to {high}%)"
    )
}

fn in_words(answer: &Comparison, margin: u8) -> String {
    let [first, second] = answer.bots.each_ref().map(|bot| one_line(bot));
    let Duels { wins, ties, losses } = answer.duels;
    let verdict = match answer.verdict {
        Verdict::First => format!("{first} is stronger than {second}."),
        Verdict::Second => format!("{second} is stronger than {first}."),
        Verdict::Equal => format!(
            "{first} and {second} are about equally strong: neither takes more than {}% of the \
             points in the long run.",
            50 + margin
        ),
        Verdict::Unclear if answer.repeats => format!(
            "It is not clear whether {first} or {second} is stronger; a longer --opening gives more \
             different matches."
        ),
        Verdict::Unclear => format!(
            "It is not yet clear whether {first} or {second} is stronger; allow more --max-matches."
        ),
    };
    let results = match answer.duels.count() {
        duels if u64::from(duels) == answer.matches => {
            format!("{wins} won, {ties} tied, {losses} lost")
        }
        seeds => format!(
            "of {}, it scored more on {wins}, the same on {ties} and less on {losses}",
            counted(seeds.into(), "seed", "seeds")
        ),
    };
    let mut lines = vec![verdict, format!("{}: {results}.", share(answer))];
    for ((bot, fault), forfeits) in [first, second].iter().zip(&answer.faults).zip(answer.forfeits)
    {
        lines.extend(fault.as_deref().map(|fault| {
            let forfeits = counted(forfeits, "match", "matches");
            format!("{bot} faulted, and forfeited {forfeits}. The first fault: {}", one_line(fault))
        }));
    }
    if answer.repeats {
        lines.push(
            "Every seed gave the same matches again, so each of them counts once.".to_owned(),
        );
    } else if answer.repeated > 0 {
        lines.push(format!("{} more only repeated these.", grouped(answer.repeated)));
    }
    if let Some((seed, seats)) = &answer.first_loss {
        let seats = Vec::from_iter(seats.iter().map(|bot| one_line(&answer.bots[*bot])));
        lines.push(format!(
            "To see {} lose, use `agon play` with the same parameters and limits, the bots in the \
             order {} and --watch --seed {seed}",
            one_line(&answer.bots[0]),
            seats.join(", "),
        ));
    }
    lines.push(format!("To repeat this, add --seed {}", answer.seed));
    lines.join("\n")
}

//! `agon test GAME BOT`.

use std::io::Write;
use std::path::PathBuf;

use agon_core::{Ending, Record, printable};
use agon_course::intake;
use agon_runner::positions::{PositionResult, PositionSet};
use agon_runner::replays;
use agon_runner::rules_source::RulesSource;
use anyhow::bail;
use serde_json::json;

use crate::options::MatchOptions;
use crate::search::shell_word;
use crate::table::{counted, one_line};

#[derive(clap::Args)]
#[group(requires = "bot", multiple = true)]
pub struct BotTestOptions {
    /// The file of test positions [default: the game's own]
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    /// The folder for a replay of each failure
    #[arg(long, value_name = "DIR", default_value = "failed-positions")]
    out: PathBuf,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(
    rules: &RulesSource,
    bot: &str,
    options: &BotTestOptions,
    matches: &MatchOptions,
) -> anyhow::Result<()> {
    let game = rules.compile()?;
    let (setup, file) = (matches.setup(game.info()), options.positions.as_deref());
    let positions = PositionSet::load(rules, &*game, setup, file, None)?;
    let bot = match intake::read_one(bot, rules.name())? {
        (_, Some(bot)) => bot,
        (sender, None) => bail!("there is no usable bot: {}", sender.problem.unwrap_or_default()),
    };
    let (mut out, mut rows, mut failed) = (std::io::stdout().lock(), Vec::new(), 0);
    for (result, number) in positions.test(&bot).zip(1..) {
        let PositionResult { title, game, failure, rule_fault } = result?;
        if let Some(Record { ending: Ending::RuleFault(message), .. }) = &rule_fault {
            eprintln!(
                "warning: the rules failed in a match of position {number}:\n{}",
                printable(message)
            );
        }
        let path = options.out.join(format!("position-{number}.replay"));
        let mut row = json!({"title": title, "passed": failure.is_none()});
        let mut text = format!("ok      {}", one_line(&title));
        if let Some((why, record)) = &failure {
            failed += 1;
            replays::write(&path, &*game, record)?;
            let (step, cause, path) = (why.step, why.cause.to_string(), path.to_string_lossy());
            text = format!(
                "FAILED  {}\n\nIn step {step}, {}\n\nTo see it: agon watch {}\n",
                one_line(&title),
                printable(&cause),
                shell_word(&path),
            );
            row["failure"] = json!({"step": step, "why": cause, "replay": path});
        }
        if !options.json {
            writeln!(out, "{text}")?;
        }
        rows.push(row);
        // Every further position would say the same.
        if let Some((why, _)) = failure.filter(|(why, _)| why.step == 0 && !options.json) {
            bail!("the bot does not start: {}", why.cause);
        }
    }
    let total = counted(rows.len() as u64, "position", "positions");
    match options.json {
        true => writeln!(out, "{:#}", json!({"positions": rows}))?,
        false if failed == 0 => writeln!(out, "\n{total} passed.")?,
        false => {}
    }
    if failed > 0 {
        bail!("{failed} of {total} failed");
    }
    Ok(())
}

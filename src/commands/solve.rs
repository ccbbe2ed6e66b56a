use std::io::Write;

use agon_analysis::{Answer, Solution, Unsolvable, scores_text, solve};
use agon_core::{Game, printable};
use anyhow::anyhow;
use serde_json::{Value, json};

use crate::options::GameOptions;
use crate::search::{SizeOptions, note_stop, print_json, rules_failed, walk_command, with_path};
use crate::table::counted;

/// Find a shortest best plan, or the value under best play
///
/// It solves games for one seat and games in which the seats take turns. With chance, the scores
/// are expected values. Simultaneous moves and hidden information are refused.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agon solve river
  agon solve connect4 --set columns=4 --set rows=4 --json")]
pub struct Args {
    #[command(flatten)]
    game: GameOptions,
    /// Print {"scores": […], "plan": [STEP…]}
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    size: SizeOptions,
}

const ENDLESS: &str = "the value depends on what a match that never ends is worth";

pub fn run(args: Args) -> anyhow::Result<()> {
    let game = args.game.load()?;
    let solution = solve(&*game, &mut args.size.meter()).map_err(|error| match error {
        Unsolvable::Rules(flaw) => rules_failed(&*game, with_path(&args.game, &*game, &flaw)),
        _ => anyhow!("cannot solve {}: {error}", game.info().name()),
    })?;
    if args.json {
        print_json(&json(&*game, &solution))?;
    } else {
        write!(std::io::stdout(), "{}", printable(&text(&args.game, &*game, &solution)))?;
    }
    if let Answer::Bounds { stopped, .. } = solution.answer {
        note_stop(stopped)?;
    }
    Ok(())
}

/// A whole number where it is one, and otherwise without the noise of rounding.
fn number(points: f64) -> Value {
    let points = (points * 1e6).round() / 1e6;
    if points.fract() == 0.0 { json!(points as i64) } else { json!(points) }
}

fn exact(game: &dyn Game, scores: &[f64], solution: &Solution) -> Vec<Value> {
    match &solution.line {
        Some(line) if !game.info().has_chance => line.scores.iter().map(|n| json!(n)).collect(),
        _ => scores.iter().copied().map(number).collect(),
    }
}

fn json(game: &dyn Game, solution: &Solution) -> Value {
    let line = solution.line.as_ref();
    let plan = line.map(|line| line.path.texts(game));
    let mut json = match &solution.answer {
        Answer::Exact(scores) => json!({"scores": exact(game, scores, solution), "plan": plan}),
        Answer::Bounds { secured, stopped } => json!({
            "scores": null,
            "plan": plan,
            "secured": secured.iter().map(|points| points.map(number)).collect::<Vec<_>>(),
            "stopped": stopped.map_or(ENDLESS.to_owned(), |stopped| stopped.to_string()),
        }),
    };
    if let Some(line) = line.filter(|line| !line.path.start.draws.is_empty()) {
        json["start"] = line.path.start.draws_text().into();
    }
    json
}

fn text(options: &GameOptions, game: &dyn Game, solution: &Solution) -> String {
    let info = game.info();
    let states = counted(solution.states as u64, "state", "states");
    let (mut lines, kind) = match &solution.answer {
        Answer::Exact(scores) => {
            let scores = scores_text(info, &exact(game, scores, solution));
            let expected = if info.has_chance { ", on average" } else { "" };
            let kind = match info.seats.len() {
                _ if info.has_chance => "One of the ways in which best play can go",
                1 => "A shortest best plan",
                _ => "A line of best play",
            };
            (vec![format!("With best play{expected}: {scores} ({states} searched).")], kind)
        }
        Answer::Bounds { secured, stopped } => {
            let mut lines = vec![match stopped {
                Some(_) => format!("Not solved within {states}."),
                None => format!("Not solved: {ENDLESS}."),
            }];
            let known = info.seats.iter().zip(secured).filter_map(|(seat, n)| Some((seat, (*n)?)));
            lines.extend(known.map(|(seat, n)| format!("{seat} can make sure of {}.", number(n))));
            (lines, "The best that was found")
        }
    };
    if let Some(line) = &solution.line {
        let steps = line.path.texts(game);
        lines.push(format!("\n{kind}, {}:", counted(steps.len() as u64, "step", "steps")));
        lines.extend(steps.iter().zip(1..).map(|(step, number)| format!("{number:>4}. {step}")));
        lines.push(format!("\nTo follow it: {}", walk_command(options, game, &line.path, None)));
    }
    lines.join("\n") + "\n"
}

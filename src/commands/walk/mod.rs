mod prompt;
mod show;

use std::io::{IsTerminal, Write};

use agon_analysis::{Walk, WalkError, split_draws};
use agon_core::{Chance, Diagnostic, Game, Limits, Seed, printable};
use anyhow::{anyhow, bail};

use crate::options::GameOptions;
use crate::search::{print_json, rules_failed};

/// Show the facts and legal moves along a path through a game
///
/// At a terminal and without steps, it asks for one step after another.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agon walk river
  agon walk river '(carry goat)' row --why '(at goat right)'
  agon walk snake north east --seed 7 --json")]
pub struct Args {
    #[command(flatten)]
    game: GameOptions,
    /// The move of each seat that acts, in seat order, as one argument: '(mark 1 1) noop'
    ///
    /// Seats that have no choice may be left out, and so may steps in which no seat acts. To say
    /// what each `choose` takes, add the candidates' positions, from 0: 'north @17'.
    #[arg(value_name = "STEP", allow_negative_numbers = true)]
    steps: Vec<String>,
    /// Explain a fact, move or goal of the last state by the rules
    #[arg(long, value_name = "QUESTION", conflicts_with = "json")]
    why: Vec<String>,
    /// Show what each legal move of the last state would change, however many there are
    #[arg(long, conflicts_with = "json")]
    effects: bool,
    /// After the steps, read more from standard input
    #[arg(short, long, conflicts_with = "json")]
    interactive: bool,
    /// Where chance comes from; `agon play` with this seed draws the same
    #[arg(long, value_name = "N", default_value = "0")]
    seed: Seed,
    /// What each `choose` of the initial state takes, as after a step's `@`
    #[arg(long, value_name = "N,…", value_delimiter = ',')]
    start: Vec<u64>,
    /// Print one state per line, from the initial one
    #[arg(long)]
    json: bool,
}

/// A walk, and how it is shown.
struct Tour<'a> {
    game: &'a dyn Game,
    walk: Walk<'a>,
    args: &'a Args,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let game = args.game.load()?;
    let walk = Walk::new(&*game, Chance::of_match(args.seed), &args.start);
    let walk = walk.map_err(|error| match error {
        WalkError::Step(problem) => anyhow!("--start: {problem}"),
        WalkError::Rules(error) => rules_failed(&*game, *error),
    })?;
    let mut tour = Tour { game: &*game, walk, args: &args };
    let at_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    let asks_nothing = args.steps.is_empty() && args.why.is_empty() && !args.json && !args.effects;
    let is_interactive = args.interactive || at_terminal && asks_nothing;

    tour.arrive()?;
    for step in &args.steps {
        tour.step(step)?;
    }
    if !args.json {
        tour.show_end(is_interactive)?;
    }
    args.why.iter().try_for_each(|question| tour.why(question))?;
    if is_interactive { tour.prompt() } else { Ok(()) }
}

impl Tour<'_> {
    /// Makes a step, after any in which no seat acts.
    fn step(&mut self, text: &str) -> anyhow::Result<()> {
        let first = self.walk.depth();
        while !split_draws(text).0.trim().is_empty() && self.walk.runs_by_itself() {
            if self.walk.depth() - first == Limits::DEFAULT.steps as usize {
                bail!("no seat gets to move in the next {} steps", Limits::DEFAULT.steps);
            }
            self.step("")?;
        }
        self.walk.step(text).map_err(|error| self.refusal(error))?;
        self.arrive()
    }

    fn arrive(&mut self) -> anyhow::Result<()> {
        if self.args.json {
            return print_json(&self.walk.state().map_err(|error| self.failure(*error))?);
        }
        self.show_arrival()
    }

    fn why(&mut self, question: &str) -> anyhow::Result<()> {
        let answer = agon_runner::explain::why(self.game, &mut self.walk, question);
        say(&format!("\n{}", answer.map_err(|error| self.failure(*error))?))
    }

    fn refusal(&self, error: WalkError) -> anyhow::Error {
        let step = self.walk.depth() + 1;
        match error {
            WalkError::Step(problem) => anyhow!("step {step}: {problem}"),
            WalkError::Rules(error) => self.failure(error.hint(format!("this was in step {step}"))),
        }
    }

    fn failure(&self, error: Diagnostic) -> anyhow::Error {
        rules_failed(self.game, error)
    }
}

fn say(text: &str) -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", printable(text))?)
}

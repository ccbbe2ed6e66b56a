use std::path::PathBuf;

use agon_core::Replay;
use agon_course::report::publishable_name;
use agon_viewer::{self as viewer, Audience};

use super::replay::ReplaySource;
use crate::options::{seat_named, step_within};
use crate::pages;
use crate::terminal;

/// Animate a replay in the browser or the terminal, or write it as a page or a picture
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agon watch a.replay                          In the browser
  agon watch a.replay --step 40 --seat red     Paused at a step, with only what red may see
  agon watch a.replay --html a.html            One page with everything, to keep
  agon watch a.replay --html a.html --public   One page to put on a site
  agon watch a.replay --svg a.svg --step 40    One step as a picture
  agon watch a.replay --terminal
  agon watch week3 --match 17                  A match of a tournament")]
pub struct Args {
    #[command(flatten)]
    source: ReplaySource,
    /// Write the page to a file instead of opening it
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Write one step, by default the last, as a picture
    #[arg(long, value_name = "OUT")]
    svg: Option<PathBuf>,
    /// Animate it in the terminal. Without a terminal, print one step
    #[arg(long, conflicts_with_all = ["html", "svg"])]
    terminal: bool,
    /// Begin paused after this step; 0 is the initial state
    #[arg(long, value_name = "N")]
    step: Option<u32>,
    /// Show only what this seat may see, and only its own bot's log
    #[arg(long)]
    seat: Option<String>,
    /// Leave out the bots' logs, marks and fault messages, and students' names and ids. This is
    /// the default for a file that is written from a tournament's match
    #[arg(long, conflicts_with = "terminal")]
    public: bool,
    /// Keep the logs and the real names in a file that is written from a tournament's match
    #[arg(long, conflicts_with = "public")]
    private: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (game, Replay { mut record, .. }) = args.source.load()?;
    let seat = args.seat.map(|name| seat_named(game.info(), &name)).transpose()?;
    let step = args.step.map(|step| step_within(step, viewer::last_step(&record))).transpose()?;
    if args.terminal {
        return Ok(terminal::watch(&*game, &record, step, seat)?);
    }
    // A tournament's match is other people's work, and a file or a seat's page gets passed on.
    let folder = args.source.number.map(|_| args.source.file.as_path());
    let is_file = args.html.is_some() || args.svg.is_some();
    let audience = match seat {
        Some(seat) if args.public => Audience::PublicSeat(seat),
        Some(seat) => Audience::Seat(seat),
        None if args.public || folder.is_some() && is_file && !args.private => Audience::Public,
        None => Audience::Authors,
    };
    if audience != Audience::Authors && !args.private {
        for (own, seat_name) in record.seats.iter_mut().zip(&game.info().seats) {
            own.bot = publishable_name(&own.bot, folder).unwrap_or_else(|| seat_name.clone());
        }
    }
    if let Some(path) = &args.svg {
        let (picture, warnings) = viewer::svg(&*game, &record, step.unwrap_or(record.steps), seat)?;
        pages::save(path, &picture, &warnings)?;
    }
    if args.html.is_some() || args.svg.is_none() {
        let page = agon_runner::page(&*game, &record, audience)?.opening_at(step);
        pages::show(&page, args.html.as_deref())?;
    }
    Ok(())
}

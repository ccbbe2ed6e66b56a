use std::io::Write;
use std::path::PathBuf;

use agon_analysis::{Diagram, FEW_STATES, Graph, best_line};
use agon_core::{Diagnostic, Severity};
use anyhow::Context;
use serde_json::json;

use crate::options::{GameOptions, OptionError};
use crate::search::{SizeOptions, note_stop, print_json, rules_failed, with_path};
use crate::table::counted;

/// Count, list or draw a game's states and transitions
///
/// Equal states are merged. The best plan, or a line of best play, is highlighted.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  agon graph river
  agon graph river --out river.svg
  agon graph tictactoe --out tictactoe.dot --json")]
pub struct Args {
    #[command(flatten)]
    game: GameOptions,
    /// Write the graph as a picture (.svg) or for Graphviz (.dot)
    #[arg(long, value_name = "FILE", value_parser = output)]
    out: Option<(PathBuf, Format)>,
    /// Show only this many states, those nearest to the best line or the start [default: up to 50, to suit a slide; in DOT, 100000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    show: Option<u32>,
    /// Print {"states", "transitions", "terminals"}
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    size: SizeOptions,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Svg,
    Dot,
}

fn output(text: &str) -> Result<(PathBuf, Format), OptionError> {
    let path = PathBuf::from(text);
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("svg") => Ok((path, Format::Svg)),
        Some("dot" | "gv") => Ok((path, Format::Dot)),
        _ => Err(OptionError::GraphFile),
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let game = args.game.load()?;
    let graph = Graph::explore(&*game, &mut args.size.meter());
    // A state without moves or scores still has its place in the graph; a step that fails has none.
    if let Some(flaw) = graph.flaws.iter().find(|flaw| flaw.in_step) {
        return Err(rules_failed(&*game, with_path(&args.game, &*game, flaw)));
    }
    for flaw in &graph.flaws {
        let warning =
            Diagnostic { severity: Severity::Warning, ..with_path(&args.game, &*game, flaw) };
        write!(std::io::stderr(), "{}", warning.render(&game.info().source.files))?;
    }
    let is_dot = matches!(args.out, Some((_, Format::Dot)));
    let most = args.show.or(is_dot.then_some(100_000));
    let diagram = || {
        let best = best_line(game.info(), &graph);
        let diagram = match most {
            Some(most) => Diagram::new(&*game, &graph, best.as_ref(), most as usize),
            None => Diagram::for_slide(&*game, &graph, best.as_ref()),
        };
        diagram.map_err(|error| rules_failed(&*game, *error))
    };
    let mut out = std::io::stdout().lock();
    if let Some((path, _)) = &args.out {
        let diagram = diagram()?;
        let text = if is_dot { diagram.dot() } else { diagram.svg() };
        agon_runner::disk::write_whole(path, text.as_bytes())
            .with_context(|| format!("cannot write {}", path.display()))?;
        let (path, shown) = (path.display(), diagram.states());
        if shown < graph.states() {
            writeln!(std::io::stderr(), "note: {path} shows {shown} of the states (--show)")?;
        }
    } else if !args.json && (graph.states() <= FEW_STATES || args.show.is_some()) {
        writeln!(out, "{}", diagram()?.text())?;
    }
    let (states, transitions, terminals) = (graph.states(), graph.transitions(), graph.terminals());
    if args.json {
        let mut json =
            json!({"states": states, "transitions": transitions, "terminals": terminals});
        if let Some(stopped) = graph.stopped {
            json["stopped"] = stopped.to_string().into();
        }
        print_json(&json)?;
    } else {
        let counts =
            [(states, "state"), (transitions, "transition"), (terminals, "terminal state")];
        let counts =
            counts.map(|(count, noun)| counted(count as u64, noun, &format!("{noun}s"))).join(", ");
        writeln!(out, "{counts}{}", if graph.stopped.is_some() { " so far" } else { "" })?;
    }
    Ok(note_stop(graph.stopped)?)
}

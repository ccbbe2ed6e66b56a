//! The interactive walk.

use std::io::{BufRead, ErrorKind, IsTerminal, Write};

use agon_core::{Diagnostics, Stream, printable};

use super::show::{has_numbers, step_of};
use super::{Tour, say};

const HELP: &str = "Type a step, as on the command line or by the numbers in brackets, or one of:
  back          take back the last step
  random        make a random step
  facts         show the whole state
  moves         show the legal moves, and what each would change
  why QUESTION  explain a fact, move or goal
  quit
If the game has a move with one of these names, put a colon first: `:back`.";

impl Tour<'_> {
    pub(super) fn prompt(&mut self) -> anyhow::Result<()> {
        let mut stream = self.args.seed.stream("walk", 0);
        say("\nType a step, or `help`.")?;
        let mut lines = std::io::stdin().lock().split(b'\n');
        loop {
            if std::io::stdin().is_terminal() {
                write!(std::io::stdout(), "\n{}> ", self.walk.depth())?;
                std::io::stdout().flush()?;
            }
            let Some(line) = lines.next() else { return Ok(()) };
            match self.obey(agon_runner::text::decode(&line?).trim(), &mut stream) {
                Ok(true) => {}
                Ok(false) => return Ok(()),
                Err(error) => match error.downcast_ref::<std::io::Error>() {
                    Some(io) if io.kind() == ErrorKind::BrokenPipe => return Err(error),
                    _ => {
                        let prefix = if error.is::<Diagnostics>() { "" } else { "error: " };
                        writeln!(std::io::stderr(), "{prefix}{}", printable(&error.to_string()))?;
                    }
                },
            }
        }
    }

    /// False if the walk is to end.
    fn obey(&mut self, line: &str, stream: &mut Stream) -> anyhow::Result<bool> {
        // An empty line is no way to make a move, even the only one.
        let is_move =
            if line.is_empty() { self.walk.runs_by_itself() } else { self.walk.allows(line) };
        let command = if is_move { "" } else { line.strip_prefix(':').unwrap_or(line) };
        match command.split_once(char::is_whitespace).unwrap_or((command, "")) {
            ("quit" | "exit" | "q", "") => return Ok(false),
            ("help" | "?", "") => say(HELP)?,
            ("facts", "") => self.show_facts()?,
            ("moves", "") => self.show_moves(true, true)?,
            ("why", question) => self.why(question)?,
            ("back" | "undo", "") => {
                anyhow::ensure!(self.walk.back(), "there is no step to take back");
                self.show_facts()?;
                self.show_moves(true, false)?;
            }
            ("random", "") => {
                self.walk.random_step(stream).map_err(|error| self.refusal(error))?;
                self.show_arrival()?;
                self.show_moves(true, false)?;
            }
            _ if line.is_empty() && !is_move => {}
            _ => {
                let numbered = if is_move { None } else { self.by_numbers(line) };
                self.step(numbered.as_deref().unwrap_or(line))?;
                self.show_moves(true, false)?;
            }
        }
        Ok(true)
    }

    /// The step that `line` names by the numbers in the list of moves.
    fn by_numbers(&mut self, line: &str) -> Option<String> {
        let places = line.split_whitespace().map(|word| word.parse::<usize>().ok()?.checked_sub(1));
        let state = self.walk.state().ok().filter(has_numbers)?;
        step_of(&state, &places.collect::<Option<Vec<_>>>()?)
    }
}

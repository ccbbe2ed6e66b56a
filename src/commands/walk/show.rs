//! A walk's states as text.

use agon_analysis::{Change, State, WalkError, scores_text};
use agon_core::{MAX_LISTED_MOVES, Seat};

use super::{Tour, say};

const WIDTH: usize = 100;
/// With more legal moves than this, their effects are shown only on request.
const FEW_MOVES: usize = 12;

/// `items` in lines that start with `indent`.
fn flow(indent: &str, items: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut().filter(|line| line.len() + item.len() + 3 <= WIDTH) {
            Some(line) => *line += &format!("   {item}"),
            None => lines.push(format!("{indent}{item}")),
        }
    }
    lines
}

fn change_lines(indent: &str, Change { removed, added }: Change) -> Vec<String> {
    if removed.is_empty() && added.is_empty() {
        return vec![format!("{indent}no fact changes")];
    }
    [flow(&format!("{indent}- "), removed), flow(&format!("{indent}+ "), added)].concat()
}

/// The seats that have more than one legal move, or else the first that acts.
fn choosers(state: &State) -> Vec<Seat> {
    let with = |moves| (0..state.legal.len()).filter(move |seat| state.legal[*seat].len() >= moves);
    let choosers: Vec<Seat> = with(2).collect();
    if choosers.is_empty() { with(1).take(1).collect() } else { choosers }
}

/// Whether moves can go by their place in the list, which they cannot if some are numbers.
pub(super) fn has_numbers(state: &State) -> bool {
    !state.legal.iter().flatten().any(|mv| mv.parse::<i64>().is_ok())
}

/// The whole step in which the choosers make the moves at these places, counted from 0.
pub(super) fn step_of(state: &State, places: &[usize]) -> Option<String> {
    let choosers = choosers(state);
    let place =
        |seat| choosers.iter().position(|chooser| *chooser == seat).map_or(0, |n| places[n]);
    let acting = state.legal.iter().enumerate().filter(|(_, legal)| !legal.is_empty());
    let moves = acting.map(|(seat, legal)| legal.get(place(seat)).map(String::as_str));
    (places.len() == choosers.len()).then(|| Some(moves.collect::<Option<Vec<_>>>()?.join(" ")))?
}

impl Tour<'_> {
    fn facts_at(&mut self, depth: usize) -> anyhow::Result<Vec<String>> {
        self.walk.facts_at(depth).map_err(|error| self.failure(*error))
    }

    pub(super) fn show_facts(&mut self) -> anyhow::Result<()> {
        let depth = self.walk.depth();
        let title = match depth {
            0 => "Initial state".to_owned(),
            _ => format!("\nState after step {depth}"),
        };
        say(&[vec![title], flow("  ", self.facts_at(depth)?)].concat().join("\n"))
    }

    /// The initial state, or what the last step changed.
    pub(super) fn show_arrival(&mut self) -> anyhow::Result<()> {
        let Some(before) = self.walk.depth().checked_sub(1) else { return self.show_facts() };
        let made = self.game.info().seats.iter().zip(self.walk.last_moves());
        let made = made.filter_map(|(seat, mv)| {
            Some(format!("{seat} plays {}", self.game.move_value((*mv)?)))
        });
        let made = made.reduce(|all, one| format!("{all}, {one}"));
        let title =
            format!("\nStep {}: {}", before + 1, made.as_deref().unwrap_or("no seat moves"));
        let change = Change::between(&self.facts_at(before)?, &self.facts_at(before + 1)?);
        say(&[vec![title], change_lines("  ", change)].concat().join("\n"))
    }

    /// The state that the walk has reached, with its legal moves or its scores.
    pub(super) fn show_end(&mut self, numbered: bool) -> anyhow::Result<()> {
        if self.walk.depth() > 0 {
            self.show_facts()?;
        }
        self.show_moves(numbered, self.args.effects)
    }

    pub(super) fn show_moves(&mut self, numbered: bool, all_effects: bool) -> anyhow::Result<()> {
        let state = self.walk.state().map_err(|error| self.failure(*error))?;
        if let Some(scores) = &state.scores {
            let how =
                self.walk.machine().ending().map(|how| format!(" ({how})")).unwrap_or_default();
            return say(&format!(
                "\nThe game is over{how}: {}",
                scores_text(self.game.info(), scores)
            ));
        }
        let acting = self.walk.machine().acting();
        if acting.is_empty() {
            return say("\nNo seat moves in the next step; an empty step makes it.");
        }
        let (choosers, numbered) = (choosers(&state), numbered && has_numbers(&state));
        let label = |(place, mv): (usize, &String)| match numbered {
            true => format!("[{}] {mv}", place + 1),
            false => mv.clone(),
        };
        let mut lines = vec![String::new()];
        for seat in acting.iter() {
            let (name, legal) = (&state.seats[seat], &state.legal[seat]);
            if !choosers.contains(&seat) {
                let only = legal.first().map_or("none", String::as_str);
                lines.push(format!("Legal for {name}: {only}"));
                continue;
            }
            let cut =
                if legal.len() == MAX_LISTED_MOVES { ", as far as they are listed" } else { "" };
            lines.push(format!("Legal for {name}{cut}:"));
            if choosers.len() > 1 || legal.len() > FEW_MOVES && !all_effects {
                lines.extend(flow("  ", legal.iter().enumerate().map(label)));
                continue;
            }
            for (place, mv) in legal.iter().enumerate() {
                lines.push(format!("  {}", label((place, mv))));
                lines.extend(
                    match self.walk.effect(&step_of(&state, &[place]).unwrap_or_default()) {
                        Ok(change) => change_lines("      ", change),
                        Err(WalkError::Rules(error)) => {
                            vec![format!("      the rules fail: {}", error.message)]
                        }
                        Err(WalkError::Step(problem)) => vec![format!("      {problem}")],
                    },
                );
            }
        }
        if all_effects && choosers.len() > 1 {
            lines.push("These seats move at once, so only a whole step has an effect.".to_owned());
        }
        say(&lines.join("\n"))
    }
}

//! A board for games that draw none: finds the facts that are about cells, and draws those.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;
use std::sync::Arc;

use agon_core::{Fact, Game, Machine, Playback, PlaybackError, Record, Seat, Shape, Value, listed};

use super::colour::NAMED;
use super::relations::{FactRow, Relation, cell, content, extent, rows};
use crate::random_play::visit_states;

/// Steps of position to a cell, so that things can share one.
const UNIT: i64 = 12;
const RANDOM_STEPS: usize = 100;
/// For things that belong to no seat: paler than any seat's colour.
const TINTS: [&str; 7] =
    ["#c9cfdb", "#d9c79e", "#a9cdb5", "#d6aeb8", "#a9c0de", "#c4b3dc", "#9aa08a"];
/// Fewer cells than this are more likely two counters than a board.
const MIN_CELLS: usize = 4;

/// A relation's name and length.
type Key = (Arc<str>, usize);

/// What the facts seen so far say about a board.
#[derive(Clone, Debug, Default)]
pub struct BoardLayout {
    relations: BTreeMap<Key, Relation>,
    board: Option<Board>,
    has_begun: bool,
}

#[derive(Clone, Debug)]
struct Board {
    low: [i64; 2],
    high: [i64; 2],
    /// The relations on the board: the column of their first coordinate, and how far east they lie.
    layers: BTreeMap<Key, (usize, i64)>,
    /// What the cells of a full board hold at the start, mostly: it stands for nothing.
    blank: Option<String>,
}

impl BoardLayout {
    /// What a little random play shows of the board. One match may leave much of it untouched.
    pub fn from_random_play(game: &dyn Game) -> BoardLayout {
        let mut layout = BoardLayout::default();
        if !game.info().draws {
            visit_states(game, RANDOM_STEPS, |machine| {
                machine.facts(None).map_or(ControlFlow::Break(()), |facts| {
                    layout.observe(&facts);
                    ControlFlow::Continue(())
                })
            });
        }
        layout
    }

    /// Verifies `record`, which leaves `machine` in its last state, and learns from some of its
    /// states. It takes only what `viewer` sees: a board that grew to hold a hidden thing would show
    /// where that is.
    pub fn of_match(
        game: &dyn Game,
        machine: &mut dyn Machine,
        record: &Record,
        viewer: Option<Seat>,
    ) -> Result<BoardLayout, PlaybackError> {
        Playback::verify(game, machine, record)?;
        let mut layout = BoardLayout::from_random_play(game);
        // The record is sound, so an error from here on is the fault of the rules that ends it.
        if !game.info().draws
            && let Ok(mut playback) = Playback::new(game, machine, record)
        {
            let stride = record.steps / 300 + 1;
            loop {
                if playback.step().is_multiple_of(stride) || playback.step() == record.steps {
                    layout.observe(&playback.machine().facts(viewer).unwrap_or_default());
                }
                if !playback.advance(None).unwrap_or(false) {
                    break;
                }
            }
        }
        Ok(layout)
    }

    /// Learns from one more state. The first one must be the initial state.
    pub fn observe(&mut self, facts: &[Fact]) {
        let mut state: BTreeMap<Key, Vec<FactRow>> = BTreeMap::new();
        for fact in facts {
            for row in rows(fact) {
                state.entry((fact.name.clone(), row.atoms.len())).or_default().push(row);
            }
        }
        for (key, rows) in state {
            self.relations.entry(key).or_default().observe(rows, !self.has_begun);
        }
        self.has_begun = true;
        self.board = self.find_board();
    }

    /// The board with `facts` on it and the others as its caption, if the game has a board.
    pub fn shapes(&self, facts: &[Fact], seats: &[String]) -> Option<Vec<Shape>> {
        let board = self.board.as_ref()?;
        let mut cells: BTreeMap<[i64; 2], Vec<Vec<String>>> = BTreeMap::new();
        let (mut aside, mut lines) = (BTreeSet::new(), Vec::new());
        for fact in facts {
            for FactRow { atoms, .. } in rows(fact) {
                let key = (fact.name.clone(), atoms.len());
                let Some(&(column, shift)) = board.layers.get(&key) else {
                    aside.insert(fact);
                    continue;
                };
                let line = match self.relations[&key].joins_neighbours() {
                    true => link(&atoms),
                    false => wall(&fact.name, &atoms),
                };
                if let Some([from, to]) = line {
                    let ends = [("at", from), ("to", to)].map(|(name, [x, y])| {
                        (name, Value::Tuple(vec![Value::Int(x + shift * UNIT), Value::Int(y)]))
                    });
                    lines.push(shape("line", ends.into_iter()));
                    continue;
                }
                let mut words = content(&atoms, column);
                if words.is_empty() {
                    words.push(fact.name.to_string());
                }
                let is_blank = match &words[..] {
                    [word] if Some(word) == board.blank.as_ref() => !seats.contains(word),
                    [word] => ["blank", "empty", "none", "false"].contains(&&*word.to_lowercase()),
                    _ => false,
                };
                if let Some([x, y]) = cell(&atoms, column).filter(|_| !is_blank) {
                    cells.entry([x + shift, y]).or_default().push(words);
                }
            }
        }
        let corners = [("corner", position(board.low, 0)), ("to", position(board.high, 0))];
        let scale = [
            ("unit", Value::Int(UNIT)),
            ("pattern", Value::symbol("lines")),
            ("fill", Value::symbol("#3a4a68")),
        ];
        let mut shapes = vec![shape("board", corners.into_iter().chain(scale))];
        shapes.push(shape("caption", [("text", Value::symbol(&listed(aside, 6)))].into_iter()));
        shapes.extend(lines);
        for (at, things) in cells {
            // Things that share a cell lie side by side.
            let count = things.len().min(3) as i64;
            for (index, words) in (0..count).zip(things) {
                let at = position(at, (2 * index + 1 - count) * UNIT / (2 * count));
                let size = [("at", at), ("size", Value::Int(84 / count))];
                shapes.push(shape("piece", size.into_iter().chain(appearance(words, seats))));
            }
        }
        Some(shapes)
    }

    /// Where on the board a move's `atoms` point, as the positions of a drawing.
    pub fn target(&self, mv: &Value) -> Option<[i64; 2]> {
        let mut row = FactRow::default();
        row.push(match mv {
            Value::Term(_, arguments) if arguments.len() <= 3 => arguments,
            Value::Tuple(fields) if fields.len() == 2 => fields,
            _ => return None,
        });
        let scale = if self.board.is_some() { UNIT } else { 1 };
        cell(&row.atoms, 0).map(|cell| cell.map(|axis| axis.saturating_mul(scale)))
    }

    fn find_board(&self) -> Option<Board> {
        let grids = || self.relations.iter().filter_map(|(key, r)| Some((key, r, r.grid()?)));
        let (_, main, (column, cells)) = grids().max_by_key(|(_, _, (_, cells))| cells.len())?;
        if cells.len() < MIN_CELLS {
            return None;
        }
        let (mut low, mut high) = extent(cells)?;
        let area = (high[0] - low[0] + 1) * (high[1] - low[1] + 1);
        let mut counts: BTreeMap<String, i64> = BTreeMap::new();
        for atoms in &main.first_rows {
            *counts.entry(content(atoms, column).join(" ")).or_default() += 1;
        }
        let is_full = |relation: &Relation| relation.first_rows.len() as i64 * 4 >= area * 3;
        let commonest = counts.into_iter().max_by_key(|(_, count)| *count);
        let blank =
            commonest.filter(|(_, count)| is_full(main) && count * 3 > area).map(|(word, _)| word);

        let (mut layers, mut full_boards) = (BTreeMap::new(), 0);
        let stride = high[0] - low[0] + 2;
        for (key, relation, (column, cells)) in grids() {
            let (own_low, own_high) = extent(cells)?;
            let is_near = (0..2).all(|a| own_low[a] >= low[a] - 1 && own_high[a] <= high[a] + 1);
            if relation.position.is_some() || is_near && cells.len() >= MIN_CELLS {
                // Relations that each fill the board are boards of their own, side by side.
                let shift = if is_full(relation) { full_boards * stride } else { 0 };
                full_boards += i64::from(is_full(relation));
                layers.insert(key.clone(), (column, shift));
                (low, high) = extent(&BTreeSet::from([low, high, own_low, own_high]))?;
            }
        }
        high[0] += (full_boards - 1).max(0) * stride;
        Some(Board { low, high, layers, blank })
    }
}

/// The ends of the line between the cells of `(line 1 2 1 3)`, in steps of position.
fn link(atoms: &[Value]) -> Option<[[i64; 2]; 2]> {
    Some([cell(atoms, 0)?, cell(atoms, 2)?].map(|end| end.map(|axis| axis * UNIT)))
}

/// The ends of the cell's side that a fact such as `(blockedNorth 1 2)` names.
fn wall(name: &str, atoms: &[Value]) -> Option<[[i64; 2]; 2]> {
    let [x, y] = cell(atoms, 0).filter(|_| atoms.len() == 2)?;
    let name = name.to_lowercase();
    let sides = [("north", 0, 1), ("east", 1, 0), ("south", 0, -1), ("west", -1, 0)];
    let (_, east, north) = sides.into_iter().find(|(side, ..)| name.ends_with(side))?;
    Some([-1, 1].map(|end| {
        [2 * x + east + end * north, 2 * y + north + end * east].map(|half| half * UNIT / 2)
    }))
}

/// The colour and text of a thing: its owner's colour if a word names one, else one of its own.
fn appearance(mut words: Vec<String>, seats: &[String]) -> [(&'static str, Value); 3] {
    let id = Value::symbol(&words.join(" "));
    let owned = words.iter().enumerate().find_map(|(at, word)| Some((at, owner(word, seats)?)));
    let fill = match owned {
        Some((at, (seat, rest))) => {
            words[at] = rest;
            &seats[seat]
        }
        None => {
            let name = words.iter().find(|word| NAMED.iter().any(|(name, _)| name == word));
            let letters =
                words.iter().flat_map(|word| word.bytes()).filter(u8::is_ascii_alphabetic);
            name.map_or(
                TINTS[letters.map(usize::from).sum::<usize>() % TINTS.len()],
                String::as_str,
            )
        }
    };
    let fill = Value::symbol(fill);
    words.retain(|word| !word.is_empty());
    let text: String = words.join(" ").chars().take(8).collect();
    let text = if text.is_empty() { Value::Undef } else { Value::symbol(&text) };
    [("fill", fill), ("text", text), ("id", id)]
}

/// The seat that `word` names, and what else it says: `x` for `xplayer`, `whitePawn`, `wp`.
fn owner(word: &str, seats: &[String]) -> Option<(Seat, String)> {
    let word = word.to_lowercase();
    let only = |rest: &dyn Fn(&str) -> Option<String>| {
        let names = seats.iter().enumerate();
        let mut owners = names.filter_map(|(seat, name)| Some((seat, rest(&name.to_lowercase())?)));
        owners.next().filter(|_| owners.next().is_none())
    };
    only(&|name| (word == name).then(String::new))
        .or_else(|| only(&|name| name.starts_with(&word).then(String::new)))
        .or_else(|| only(&|name| Some(word.strip_prefix(name)?.trim_matches('_').to_owned())))
        .or_else(|| {
            let after_initial = |name: &str| word.strip_prefix(name.chars().next()?);
            only(&|name| after_initial(name).filter(|rest| rest.len() <= 2).map(str::to_owned))
        })
}

fn position([x, y]: [i64; 2], shift: i64) -> Value {
    Value::Tuple(vec![Value::Int(x * UNIT + shift), Value::Int(y * UNIT)])
}

fn shape(kind: &str, attributes: impl Iterator<Item = (&'static str, Value)>) -> Shape {
    Shape { kind: kind.into(), attributes: attributes.map(|(name, v)| (name.into(), v)).collect() }
}

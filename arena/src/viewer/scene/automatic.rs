//! A board for games that draw none: finds the facts that are about cells, and draws those.
//!
//! A fact is read as rows of atoms, one per element if its value is a set. Rows of one name and
//! length form a relation, and two neighbouring columns of a relation may be coordinates.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use agon_core::{Chance, Fact, Game, Move, Seat, Seats, Seed, Shape, Value};

use super::colour::NAMED;

const FORESEEN_STEPS: usize = 60;
const MAX_SIDE: i64 = 200;
/// Fewer cells than this are more likely two counters than a board.
const MIN_CELLS: usize = 4;

/// What the facts seen so far say about a board.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    relations: BTreeMap<(Arc<str>, usize), Relation>,
    board: Option<Board>,
    has_begun: bool,
}

#[derive(Clone, Debug, Default)]
struct Relation {
    /// For each column, the cells that it forms with the next one, unless some row forms none.
    pairs: Vec<Option<BTreeSet<[i64; 2]>>>,
    /// Per column, whether it has held anything but numbers.
    has_words: Vec<bool>,
    /// The column at which a pair of numbers begins, which the rules meant as a position.
    position: Option<usize>,
    first_rows: Vec<Vec<Value>>,
}

#[derive(Clone, Debug)]
struct Board {
    low: [i64; 2],
    high: [i64; 2],
    /// The relations on the board, with the column of their first coordinate.
    layers: BTreeMap<(Arc<str>, usize), usize>,
    /// What the cells of a full board hold at the start, mostly: it stands for nothing.
    blank: Option<String>,
}

impl Layout {
    /// What a short random match shows of the board, for a match that is yet to be played.
    pub fn foreseen(game: &dyn Game) -> Layout {
        let (mut layout, mut machine) = (Layout::default(), game.machine());
        let (mut chance, mut stream) = (Chance::of_match(Seed(0)), Seed(0).stream("layout", 0));
        let mut moves = vec![Move::default(); game.info().seats.len()];
        let mut is_sound = !game.info().draws && machine.start(&mut chance).is_ok();
        for _ in 0..FORESEEN_STEPS {
            if !is_sound {
                break;
            }
            layout.observe(&machine.facts(None).unwrap_or_default());
            for seat in machine.acting().iter() {
                match machine.random_move(seat, &mut stream) {
                    Ok(Some(mv)) => moves[seat] = mv,
                    _ => return layout,
                }
            }
            is_sound =
                !machine.is_terminal() && machine.step(&moves, Seats::NONE, &mut chance).is_ok();
        }
        layout
    }

    /// Learns from one more state. The first one must be the initial state.
    pub fn observe(&mut self, facts: &[Fact]) {
        for fact in facts {
            for Row { atoms, position } in rows(fact) {
                let relation = self.relations.entry((fact.name.clone(), atoms.len())).or_default();
                relation.pairs.resize(atoms.len().saturating_sub(1), Some(BTreeSet::new()));
                relation.has_words.resize(atoms.len(), false);
                relation.position = position;
                for (column, cells) in relation.pairs.iter_mut().enumerate() {
                    match (cell(&atoms, column), cells.as_mut()) {
                        (Some(cell), Some(cells)) => drop(cells.insert(cell)),
                        _ => *cells = None,
                    }
                }
                for (has_words, atom) in relation.has_words.iter_mut().zip(&atoms) {
                    *has_words |= atom.to_string().parse::<i64>().is_err();
                }
                if !self.has_begun {
                    relation.first_rows.push(atoms);
                }
            }
        }
        self.has_begun = true;
        self.board = self.find_board();
    }

    /// The board with `facts` on it, if the game has one.
    pub fn shapes(&self, facts: &[Fact], seats: &[String]) -> Option<Vec<Shape>> {
        let board = self.board.as_ref()?;
        let mut cells: BTreeMap<[i64; 2], Vec<Vec<String>>> = BTreeMap::new();
        for fact in facts {
            for Row { atoms, .. } in rows(fact) {
                let Some(&column) = board.layers.get(&(fact.name.clone(), atoms.len())) else {
                    continue;
                };
                let mut words = content(&atoms, column);
                if words.is_empty() {
                    words.push(fact.name.to_string());
                }
                let is_blank = match &words[..] {
                    [word] if Some(word) == board.blank.as_ref() => !seats.contains(word),
                    [word] => ["blank", "empty", "none", "false"].contains(&&*word.to_lowercase()),
                    _ => false,
                };
                if let Some(at) = cell(&atoms, column).filter(|_| !is_blank) {
                    cells.entry(at).or_default().push(words);
                }
            }
        }
        let corners = [("from", position(board.low, 0)), ("to", position(board.high, 0))];
        let scale = [("unit", Value::Int(UNIT)), ("pattern", Value::symbol("lines"))];
        let mut shapes = vec![shape("board", corners.into_iter().chain(scale))];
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
        let mut row = Row::default();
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
        let is_full = main.first_rows.len() as i64 * 4 >= area * 3;
        let commonest = counts.into_iter().max_by_key(|(_, count)| *count);
        let blank =
            commonest.filter(|(_, count)| is_full && count * 3 > area).map(|(word, _)| word);

        let mut layers = BTreeMap::new();
        for (key, relation, (column, cells)) in grids() {
            let (own_low, own_high) = extent(cells)?;
            let is_near = (0..2).all(|a| own_low[a] >= low[a] - 1 && own_high[a] <= high[a] + 1);
            if relation.position.is_some() || is_near && cells.len() >= MIN_CELLS {
                layers.insert(key.clone(), column);
                (low, high) = extent(&BTreeSet::from([low, high, own_low, own_high]))?;
            }
        }
        Some(Board { low, high, layers, blank })
    }
}

impl Relation {
    /// The column of the first coordinate, and every cell seen. Numbers win over letters.
    fn grid(&self) -> Option<(usize, &BTreeSet<[i64; 2]>)> {
        let cells = |column: usize| Some((column, self.pairs.get(column)?.as_ref()?));
        if let Some(column) = self.position {
            return cells(column).filter(|(_, cells)| extent(cells).is_some());
        }
        let spreads = |(_, cells): &(usize, &BTreeSet<[i64; 2]>)| {
            extent(cells).is_some_and(|(low, high)| low[0] < high[0] && low[1] < high[1])
        };
        let words =
            |column: usize| self.has_words[column..column + 2].iter().filter(|w| **w).count();
        (0..self.pairs.len()).filter_map(cells).filter(spreads).min_by_key(|(at, _)| words(*at))
    }
}

/// Steps of position to a cell, so that things can share one.
const UNIT: i64 = 12;

#[derive(Clone, Default)]
struct Row {
    atoms: Vec<Value>,
    position: Option<usize>,
}

impl Row {
    fn push(&mut self, values: &[Value]) {
        for value in values {
            match value {
                Value::Tuple(fields) => {
                    if let [Value::Int(_), Value::Int(_)] = fields[..] {
                        self.position.get_or_insert(self.atoms.len());
                    }
                    self.push(fields);
                }
                Value::Term(_, arguments) => self.push(arguments),
                Value::Bool(true) => {}
                _ => self.atoms.push(value.clone()),
            }
        }
    }
}

fn rows(fact: &Fact) -> Vec<Row> {
    let mut start = Row::default();
    start.push(&fact.arguments);
    let ending = |value: &Value| {
        let mut row = start.clone();
        row.push(std::slice::from_ref(value));
        row
    };
    match &fact.value {
        Some(Value::Set(elements)) => elements.iter().map(ending).collect(),
        Some(Value::Bool(false)) => Vec::new(),
        Some(value) => vec![ending(value)],
        None => vec![start],
    }
}

/// A number, a letter from `a`, or the number that ends a name such as `c3`.
fn coordinate(atom: &Value) -> Option<i64> {
    match atom {
        Value::Int(number) => Some(*number),
        Value::Symbol(name) => match name.as_bytes() {
            [letter] if letter.is_ascii_alphabetic() => Some(i64::from(letter & 31)),
            _ => name.trim_start_matches(char::is_alphabetic).parse().ok(),
        },
        _ => None,
    }
    .filter(|number| number.unsigned_abs() <= 5000)
}

fn cell(atoms: &[Value], column: usize) -> Option<[i64; 2]> {
    Some([coordinate(atoms.get(column)?)?, coordinate(atoms.get(column + 1)?)?])
}

/// A row without its coordinates.
fn content(atoms: &[Value], column: usize) -> Vec<String> {
    atoms[..column].iter().chain(&atoms[column + 2..]).map(Value::to_string).collect()
}

/// The corners of the board that holds `cells`, unless it would be too large.
fn extent(cells: &BTreeSet<[i64; 2]>) -> Option<([i64; 2], [i64; 2])> {
    let ys = || cells.iter().map(|[_, y]| *y);
    let (low, high) = ([cells.first()?[0], ys().min()?], [cells.last()?[0], ys().max()?]);
    (0..2).all(|axis| high[axis] - low[axis] < MAX_SIDE).then_some((low, high))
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
            name.map_or("grey", String::as_str)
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
            only(&|name| after_initial(name).filter(|rest| rest.len() == 1).map(str::to_owned))
        })
}

fn position([x, y]: [i64; 2], shift: i64) -> Value {
    Value::Tuple(vec![Value::Int(x * UNIT + shift), Value::Int(y * UNIT)])
}

fn shape(kind: &str, attributes: impl Iterator<Item = (&'static str, Value)>) -> Shape {
    Shape { kind: kind.into(), attributes: attributes.map(|(name, v)| (name.into(), v)).collect() }
}

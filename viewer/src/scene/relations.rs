//! Finds coordinates in facts.
//!
//! A fact is read as rows of atoms, one per element if its value is a set. Rows of one name and
//! length form a relation, and two neighbouring columns of a relation may be coordinates.

use std::collections::BTreeSet;

use agon_core::{Fact, Value};

const MAX_SIDE: i64 = 200;

#[derive(Clone, Debug, Default)]
pub struct Relation {
    /// For each column, the cells that it forms with the next one, unless some row forms none.
    pairs: Vec<Option<BTreeSet<[i64; 2]>>>,
    /// Per pair, whether many rows of one state have shared its cells.
    is_crowded: Vec<bool>,
    /// Per column, whether it has held anything but numbers.
    has_words: Vec<bool>,
    /// The column at which a pair of numbers begins, which the rules meant as a position.
    pub position: Option<usize>,
    /// Whether some row is anything but two neighbouring cells.
    has_other_rows: bool,
    pub first_rows: Vec<Vec<Value>>,
}

impl Relation {
    /// Learns from all of the relation's rows in one state.
    pub fn observe(&mut self, rows: Vec<FactRow>, is_initial: bool) {
        let length = rows[0].atoms.len();
        self.position = rows[0].position;
        self.pairs.resize(length.saturating_sub(1), Some(BTreeSet::new()));
        self.is_crowded.resize(length, false);
        self.has_words.resize(length, false);
        for (column, seen) in self.pairs.iter_mut().enumerate() {
            let cells: Option<BTreeSet<_>> =
                rows.iter().map(|row| cell(&row.atoms, column)).collect();
            match (cells, seen.as_mut()) {
                (Some(cells), Some(seen)) => {
                    self.is_crowded[column] |= rows.len() > cells.len() * 5 / 4 + 2;
                    seen.extend(cells);
                }
                _ => *seen = None,
            }
        }
        for (column, has_words) in self.has_words.iter_mut().enumerate() {
            *has_words |=
                rows.iter().any(|row| row.atoms[column].to_string().parse::<i64>().is_err());
        }
        let is_link = |FactRow { atoms, .. }: &FactRow| match (cell(atoms, 0), cell(atoms, 2)) {
            (Some([x, y]), Some([u, v])) => length == 4 && (x - u).abs() + (y - v).abs() == 1,
            _ => false,
        };
        self.has_other_rows |= !rows.iter().all(is_link);
        if self.joins_neighbours() {
            // Both ends lie on the board, and a cell may have a link on each side.
            self.is_crowded[0] = false;
            self.pairs[0]
                .get_or_insert_default()
                .extend(rows.iter().filter_map(|row| cell(&row.atoms, 2)));
        }
        if is_initial {
            self.first_rows = rows.into_iter().map(|row| row.atoms).collect();
        }
    }

    /// Whether every row so far is a link between two neighbouring cells: `(line 1 2 1 3)`.
    pub fn joins_neighbours(&self) -> bool {
        !self.has_other_rows
    }

    /// The column of the first coordinate, and every cell seen. Numbers win over letters.
    pub fn grid(&self) -> Option<(usize, &BTreeSet<[i64; 2]>)> {
        let cells = |column: usize| Some((column, self.pairs.get(column)?.as_ref()?));
        if let Some(column) = self.position {
            return cells(column).filter(|(_, cells)| extent(cells).is_some());
        }
        // `(heap a 3)` is an amount, and a long row of numbers is a list.
        if self.has_words == [true, false] || self.has_words.len() > 5 {
            return None;
        }
        let spreads = |(column, cells): &(usize, &BTreeSet<[i64; 2]>)| {
            !self.is_crowded[*column]
                && extent(cells).is_some_and(|(low, high)| low[0] < high[0] && low[1] < high[1])
        };
        let words =
            |column: usize| self.has_words[column..column + 2].iter().filter(|w| **w).count();
        (0..self.pairs.len()).filter_map(cells).filter(spreads).min_by_key(|(at, _)| words(*at))
    }
}

#[derive(Clone, Default)]
pub struct FactRow {
    pub atoms: Vec<Value>,
    pub position: Option<usize>,
}

impl FactRow {
    pub fn push(&mut self, values: &[Value]) {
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

pub fn rows(fact: &Fact) -> Vec<FactRow> {
    let mut start = FactRow::default();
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
            // A longer name, such as `player1`, is a thing and not a place.
            _ => Some(name.trim_start_matches(char::is_alphabetic))
                .filter(|digits| name.len() - digits.len() <= 3)?
                .parse()
                .ok(),
        },
        _ => None,
    }
    .filter(|number| number.unsigned_abs() <= 5000)
}

pub fn cell(atoms: &[Value], column: usize) -> Option<[i64; 2]> {
    Some([coordinate(atoms.get(column)?)?, coordinate(atoms.get(column + 1)?)?])
}

/// A row without its coordinates.
pub fn content(atoms: &[Value], column: usize) -> Vec<String> {
    atoms[..column].iter().chain(&atoms[column + 2..]).map(Value::to_string).collect()
}

/// The corners of the board that holds `cells`, unless it would be too large.
pub fn extent(cells: &BTreeSet<[i64; 2]>) -> Option<([i64; 2], [i64; 2])> {
    let ys = || cells.iter().map(|[_, y]| *y);
    let (low, high) = ([cells.first()?[0], ys().min()?], [cells.last()?[0], ys().max()?]);
    (0..2).all(|axis| high[axis] - low[axis] < MAX_SIDE).then_some((low, high))
}

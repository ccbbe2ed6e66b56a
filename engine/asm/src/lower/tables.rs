//! Static functions of few arguments, worked out in advance.

use agon_core::{Span, Type};

use super::sets::{Bits, Set};
use super::values::{Val, WordRanges};
use super::{Lower, Lowering};
use crate::hir::RoutineId;
use crate::ir::{Binary, FALSE, Load, Op, Place, Pure, TRUE};
use crate::types::Range;

const MAX_ROWS: i64 = 8192;
const MAX_WORDS: i64 = 1 << 16;

#[derive(Clone)]
pub struct StaticTable {
    place: Place,
    rows: i64,
    /// What each word of a row can be.
    columns: Vec<Range>,
}

/// A named record is mostly used whole, as an index or an element; any other is taken apart.
fn is_coded(ty: &Type) -> bool {
    ty.count().is_some() && !matches!(ty, Type::Record(record) if record.name.is_none())
}

impl Lower<'_> {
    /// A static function's value from a table, if it is small and has a value everywhere.
    pub(super) fn look_up(
        &mut self,
        routine: RoutineId,
        arguments: &[Val],
        span: Span,
    ) -> Lowering<Option<Val>> {
        let result = &self.definitions.routines[routine].result;
        let shapes: Vec<WordRanges> = self.parameter_types(routine).map(WordRanges::of).collect();
        let fits = |fixed: &Vec<Option<Val>>| {
            let free = shapes.iter().zip(fixed).filter(|(_, fixed)| fixed.is_none());
            let rows = free.map(|(shape, _)| shape.count()).fold(1, i64::saturating_mul);
            (1..=MAX_ROWS).contains(&rows)
                && rows.saturating_mul(result.width() as i64) <= MAX_WORDS
        };
        // One table for all calls if possible, else one for these constant arguments.
        let known = |all: bool| {
            let is_fixed =
                |value: &&Val| value.is_constant() && (all || !matches!(value, Val::Plain { .. }));
            arguments.iter().map(|value| Some(value).filter(is_fixed).cloned()).collect::<Vec<_>>()
        };
        let Some(fixed) = [known(false), known(true)].into_iter().find(fits) else {
            return Ok(None);
        };
        let free: Vec<(&Val, &WordRanges)> = (0..fixed.len())
            .filter(|n| fixed[*n].is_none())
            .map(|n| (&arguments[n], &shapes[n]))
            .collect();
        if free.iter().any(|(value, _)| matches!(value, Val::Set(_)) || self.defined(value) != TRUE)
        {
            return Ok(None);
        }
        let key = (routine, fixed);
        if !self.tables.contains_key(&key) {
            let rows = self.fold_constant(|this| this.rows(routine, &key.1, &shapes, span))?;
            let table = rows.map(|rows| self.table(&rows));
            self.tables.insert(key.clone(), table);
        }
        let Some(StaticTable { place, rows, columns }) = self.tables[&key].clone() else {
            return Ok(None);
        };
        let (row_bytes, mut address) = (8 * columns.len() as i64, FALSE);
        let mut stride = rows * row_bytes;
        for (value, shape) in free {
            stride /= shape.count();
            let code = self.code(value, shape);
            let term = self.b.with(Binary::Mul, code, stride);
            address = self.b.binary(Binary::Add, address, term);
        }
        let (base, offset) = self.b.linear(address);
        let place = match u32::try_from(offset) {
            Ok(offset) if self.b.range(base).0 >= 0 => {
                Place { address: base, ..place.plus(offset) }
            }
            _ => Place { address, ..place },
        };
        if matches!(result, Type::Set(_)) && columns.len() > 1 {
            return Ok(Some(Val::Set(Set {
                shape: WordRanges::of(result),
                bits: Bits::Memory(place),
            })));
        }
        let last = (rows - 1) * row_bytes - if place.address == address { 0 } else { offset };
        let load = |(range, offset)| {
            self.b.pure(Pure::Load(Load {
                place: place.plus(offset),
                bytes: 8,
                range,
                last,
                version: Some(0),
            }))
        };
        let words = columns.into_iter().zip((0..).step_by(8)).map(load).collect();
        Ok(Some(if is_coded(result) || matches!(result, Type::Set(_)) {
            self.value_of_cells(words, result)
        } else {
            self.value_of_words(words)
        }))
    }

    fn rows(
        &mut self,
        routine: RoutineId,
        fixed: &[Option<Val>],
        shapes: &[WordRanges],
        span: Span,
    ) -> Lowering<Vec<Vec<Op>>> {
        let result = &self.definitions.routines[routine].result;
        let count = |(fixed, shape): (&Option<Val>, &WordRanges)| {
            if fixed.is_some() { 1 } else { shape.count() }
        };
        let row = |mut index: i64| {
            let mut arguments = Vec::new();
            for (fixed, shape) in fixed.iter().zip(shapes).rev() {
                let count = count((fixed, shape));
                arguments.insert(
                    0,
                    fixed.clone().unwrap_or_else(|| Val::coded(shape, Op::Const(index % count))),
                );
                index /= count;
            }
            let value = self.call(routine, arguments, span)?;
            if is_coded(result) {
                self.cells(&value, result, span)
            } else {
                Ok(self.interface_words(&value, result))
            }
        };
        (0..fixed.iter().zip(shapes).map(count).product()).map(row).collect()
    }

    fn table(&mut self, rows: &[Vec<Op>]) -> StaticTable {
        let mut columns = vec![(i64::MAX, i64::MIN); rows[0].len()];
        let mut bytes = Vec::new();
        for (column, word) in
            rows.iter().flat_map(|row| row.iter().filter_map(|word| word.constant()).enumerate())
        {
            columns[column] = (columns[column].0.min(word), columns[column].1.max(word));
            bytes.extend(word.to_le_bytes());
        }
        StaticTable { place: self.constant_data(bytes), rows: rows.len() as i64, columns }
    }
}

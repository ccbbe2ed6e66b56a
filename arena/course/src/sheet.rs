//! Tables to and from spreadsheets.

use std::borrow::Cow;
use std::fmt::{Display, Write as _};
use std::io::{self, Write};
use std::path::Path;

use csv::QuoteStyle;

/// `cell`, behind an apostrophe if a spreadsheet would take it for a formula.
pub fn as_text(cell: &str) -> Cow<'_, str> {
    let start = cell.trim_start();
    let is_signed =
        start.len() > 1 && start.starts_with(['+', '-']) && start.parse::<f64>().is_err();
    match is_signed || start.starts_with(['=', '@']) {
        true => Cow::Owned(format!("'{cell}")),
        false => Cow::Borrowed(cell),
    }
}

/// `cell` without the apostrophe that kept it text.
pub fn as_written(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| as_text(rest) == cell).unwrap_or(cell)
}

/// A CSV file in UTF-8. It keeps its first error for the end.
pub struct Sheet<W: Write> {
    writer: csv::Writer<W>,
    written: csv::Result<()>,
    cell: String,
}

impl<W: Write> Sheet<W> {
    pub fn new(out: W) -> Sheet<W> {
        Sheet::quoting(QuoteStyle::Necessary, out)
    }

    fn quoting(style: QuoteStyle, out: W) -> Sheet<W> {
        let writer = csv::WriterBuilder::new().quote_style(style).from_writer(out);
        Sheet { writer, written: Ok(()), cell: String::new() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl Display>) {
        if self.written.is_ok() {
            let fields = cells.into_iter().try_for_each(|cell| {
                self.cell.clear();
                let _ = write!(self.cell, "{cell}");
                self.writer.write_field(as_text(&self.cell).as_bytes())
            });
            self.written = fields.and_then(|()| self.writer.write_record(None::<&[u8]>));
        }
    }

    /// A row of values of different types.
    pub fn row_of(&mut self, cells: &[&dyn Display]) {
        self.row(cells);
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.written?;
        self.writer.flush()
    }
}

/// A whole table.
pub fn to_bytes(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    to_bytes_quoting(QuoteStyle::Necessary, rows)
}

pub fn to_bytes_quoting(style: QuoteStyle, rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut sheet = Sheet::quoting(style, &mut bytes);
    rows.into_iter().for_each(|row| sheet.row(row));
    sheet.finish().expect("rows of one length can be written to memory");
    bytes
}

/// A table whose cells were made safe by the caller, where they may be.
pub fn to_bytes_unchanged(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let written = rows.into_iter().try_for_each(|row| writer.write_record(row));
    written.ok().and(writer.into_inner().ok()).expect("rows of one length can be written to memory")
}

/// The largest table that is read, in bytes.
const MAX_BYTES: usize = 32 << 20;

/// Why a table cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum SheetError {
    #[error("it cannot be read: {0}")]
    Io(#[from] io::Error),
    #[error("it is larger than {} MB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("it is a workbook, not a CSV file; save it as \"CSV UTF-8\"")]
    Workbook,
    #[error("line {line} is not UTF-8, so its letters would be lost; save it as \"CSV UTF-8\"")]
    NotUnicode { line: usize },
    #[error("a quote in line {line} is never closed")]
    OpenQuote { line: u64 },
}

/// How many of these cells hold something.
pub fn filled(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// The rows of a table as a spreadsheet saves it, with their line numbers and without empty ones.
pub fn read(path: &Path) -> Result<Vec<(u64, Vec<String>)>, SheetError> {
    let bytes = agon_runner::disk::read_at_most(path, MAX_BYTES)?.ok_or(SheetError::TooLarge)?;
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(SheetError::Workbook);
    }
    let text = agon_runner::text::decode(&bytes);
    // A valid file may hold U+FFFD itself, as one does that lists a file name in another encoding.
    let (.., is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if let Some(at) = text.find(|c| c == '\0' || c == '\u{fffd}' && is_malformed) {
        let line = 1 + text[..at].matches('\n').count();
        return Err(SheetError::NotUnicode { line });
    }
    // `csv` lets an open quote run on to the end, and it then swallows this last line too.
    const END: &str = "\0";
    let text = format!("{text}\n{END}");
    // The right delimiter splits the typical row into the most cells.
    let typical_width = |rows: &Vec<(u64, Vec<String>)>| {
        let mut widths: Vec<usize> = rows
            .iter()
            .filter(|(_, cells)| *cells != [END])
            .map(|(_, cells)| cells.len())
            .collect();
        widths.sort_unstable();
        widths.get(widths.len() / 2).copied()
    };
    let tables = (*b"\t;,").map(|delimiter| rows(&text, delimiter));
    let mut rows = tables.into_iter().max_by_key(typical_width).unwrap_or_default();
    match rows.pop() {
        Some((line, cells)) if cells != [END] => Err(SheetError::OpenQuote { line }),
        _ => Ok(rows),
    }
}

fn rows(text: &str, delimiter: u8) -> Vec<(u64, Vec<String>)> {
    let mut reader = csv::ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter);
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    let filled = records.filter(|record| record.iter().any(|cell| !cell.trim().is_empty()));
    // A record's position is where the one before it stopped, ahead of any line ends.
    let line = |at: &csv::Position| {
        let ends = text.as_bytes()[at.byte() as usize..].iter().take_while(|b| b"\r\n".contains(b));
        at.line() + ends.filter(|end| **end == b'\n').count() as u64
    };
    let row = |record: csv::StringRecord| {
        (record.position().map_or(0, line), record.iter().map(str::to_owned).collect())
    };
    filled.map(row).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn formulas_stay_text_and_numbers_stay_numbers() {
        let row = ["=1+1", " @x", "+a", "-2+3", "-2.5", "-", "a,b"].map(str::to_owned).to_vec();
        assert_eq!(super::to_bytes([row]), b"'=1+1,' @x,'+a,'-2+3,-2.5,-,\"a,b\"\n");
    }
}

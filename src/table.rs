//! Columns of text for a terminal.

use std::io::{self, Write};

use agon_core::printable;
use unicode_width::UnicodeWidthStr;

/// Users' text, made safe to put in the middle of a line.
pub fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n").replace('\t', "\\t")
}

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// `1 match` or `2,000 matches`.
pub fn counted(number: u64, one: &str, many: &str) -> String {
    format!("{} {}", grouped(number), if number == 1 { one } else { many })
}

/// Writes `rows` under `headings`. A heading that starts with `>` is that of a column of numbers.
pub fn write<const N: usize>(
    out: &mut impl Write,
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    let titles = headings.map(|heading| heading.trim_start_matches('>').to_owned());
    let rows = rows.into_iter().map(|row| row.map(|cell| one_line(&cell)));
    let rows: Vec<[String; N]> = std::iter::once(titles).chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(200)
    });
    for row in &rows {
        let cells = row.iter().zip(widths).zip(headings).map(|((cell, width), heading)| {
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            if heading.starts_with('>') {
                format!("{padding}{cell}")
            } else {
                format!("{cell}{padding}")
            }
        });
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn columns_line_up_after_wide_letters() {
        let (mut out, rows) = (Vec::new(), [["李明", "7"], ["Zoë", "12"]]);
        super::write(&mut out, ["Bot", ">Wins"], rows.map(|row| row.map(str::to_owned))).unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), "Bot   Wins\n李明     7\nZoë     12\n");
    }
}
